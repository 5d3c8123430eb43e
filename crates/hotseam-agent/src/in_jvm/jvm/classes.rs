//! Loaded classes: what they declare, and loading one again with other code.

use std::ptr::null_mut;

use super::events::note_redefinition;
use super::jni::{Jni, Local, Ref};
use super::jvmti::{Jvmti, succeeded};
use super::sys;

/// A method's or a field's name and descriptor.
pub type Member = [Vec<u8>; 2];

/// A reference that is known to be to a class.
#[derive(Clone, Copy)]
pub struct Class<'r>(pub(super) Ref<'r>);

impl<'r> Class<'r> {
    pub fn as_object(self) -> Ref<'r> {
        self.0
    }

    /// Whether it is that type, or a subtype. `other` may be any object.
    pub fn is_a(self, jvmti: Jvmti, jni: &Jni, other: Ref) -> bool {
        // SAFETY: both are live references to classes.
        jvmti.as_class(other).is_some()
            && unsafe { call!(jni.env, IsAssignableFrom, self.0.raw(), other.raw()) != 0 }
    }
}

impl Jvmti {
    /// `None` for any other object.
    pub fn as_class(self, object: Ref) -> Option<Class> {
        // SAFETY: the JVM checks that it is a class, and writes one number.
        succeeded(unsafe { call!(self.0, GetClassStatus, object.raw(), &mut 0) }).map(|()| Class(object))
    }

    /// Such as `java/util/List`.
    pub fn name_of(self, class: Class) -> Option<Vec<u8>> {
        Some(self.signature(class.0)?.strip_prefix(b"L")?.strip_suffix(b";")?.to_vec())
    }

    pub fn loaded_classes(self, jni: &Jni) -> Vec<Local<'_>> {
        let (mut count, mut classes) = (0, null_mut());
        // SAFETY: the JVM allocates an array of new references.
        unsafe {
            succeeded(call!(self.0, GetLoadedClasses, &mut count, &mut classes))
                .map_or(Vec::new(), |()| self.own_objects(jni, classes, count))
        }
    }

    /// Without those that it inherits. A class that is not linked yet has none.
    pub fn methods_of(self, class: Class) -> Vec<Member> {
        let (mut count, mut ids) = (0, null_mut());
        // SAFETY: the JVM allocates the array, whose ids stay valid while the class is held.
        unsafe {
            let ids = succeeded(call!(self.0, GetClassMethods, class.0.raw(), &mut count, &mut ids))
                .map(|()| self.own(ids, count));
            ids.iter().flat_map(|ids| ids.iter()).filter_map(|&id| self.method_named(id)).collect()
        }
    }

    /// # Safety
    /// The method's class is loaded.
    pub(super) unsafe fn method_named(self, id: sys::jmethodID) -> Option<Member> {
        let (mut name, mut descriptor) = (null_mut(), null_mut());
        // SAFETY: as the caller promises. The JVM allocates two C strings.
        unsafe {
            succeeded(call!(self.0, GetMethodName, id, &mut name, &mut descriptor, null_mut()))?;
            Some([self.own_text(name), self.own_text(descriptor)])
        }
    }

    pub(super) fn fields_of(self, class: Class) -> Vec<Member> {
        let (mut count, mut ids) = (0, null_mut());
        // SAFETY: the JVM allocates the array, and two C strings for each field of the class.
        unsafe {
            let ids = succeeded(call!(self.0, GetClassFields, class.0.raw(), &mut count, &mut ids))
                .map(|()| self.own(ids, count));
            let named = |&id: &sys::jfieldID| {
                let (mut name, mut descriptor) = (null_mut(), null_mut());
                succeeded(call!(
                    self.0,
                    GetFieldName,
                    class.0.raw(),
                    id,
                    &mut name,
                    &mut descriptor,
                    null_mut()
                ))?;
                Some([self.own_text(name), self.own_text(descriptor)])
            };
            ids.iter().flat_map(|ids| ids.iter()).filter_map(named).collect()
        }
    }

    /// Loads the classes again from their first bytes, which pass through [`super::Event::ClassFile`] if that is on.
    /// The JVM verifies the new code, and changes none of the classes if one fails.
    pub fn retransform(self, classes: &[Class]) -> Option<()> {
        let classes = Vec::from_iter(classes.iter().map(|class| class.0.raw()));
        note_redefinition();
        // SAFETY: they are live references.
        let outcome =
            succeeded(unsafe { call!(self.0, RetransformClasses, classes.len() as i32, classes.as_ptr()) });
        note_redefinition();
        outcome
    }

    /// The same as `System.identityHashCode`.
    pub fn identity(self, object: Ref) -> Option<i32> {
        let mut hash = 0;
        // SAFETY: the JVM writes one number.
        succeeded(unsafe { call!(self.0, GetObjectHashCode, object.raw(), &mut hash) }).map(|()| hash)
    }

    /// The JVM keeps the number for as long as the object lives.
    pub fn set_tag(self, object: Ref, tag: u32) -> Option<()> {
        // SAFETY: it is a live reference.
        succeeded(unsafe { call!(self.0, SetTag, object.raw(), i64::from(tag) + 1) })
    }

    pub fn tag(self, object: Ref) -> Option<u32> {
        let mut tag = 0;
        // SAFETY: the JVM writes one number.
        succeeded(unsafe { call!(self.0, GetTag, object.raw(), &mut tag) })?;
        u32::try_from(tag - 1).ok()
    }
}
