//! Reads a value from an object of a class that is known only by the names of its getters and fields.

use std::ffi::CString;
use std::sync::{PoisonError, RwLock};

use super::classes::Class;
use super::java::Java;
use super::jni::{Jni, Local, Ref, Weak};
use super::jvmti::Jvmti;
use super::sys::{self, jvalue};

/// Bounds the memory where classes are made all the time.
const MOST_CLASSES: usize = 16;

/// One of `field`, `getter()`, `getter("text")`, or `[0]` for the first element of an array.
pub struct Getter {
    name: String,
    kind: Kind,
    /// By class.
    known: RwLock<Vec<(Weak, Option<MemberId>)>>,
}

/// The id of a method or a field, and whether its type is `boolean`.
type MemberId = (usize, bool);

enum Kind {
    Field,
    Method(Option<CString>),
    FirstElement,
}

pub enum Value<'j> {
    Object(Local<'j>),
    Boolean(bool),
}

impl Getter {
    pub fn parse(text: &str) -> Option<Self> {
        let (name, kind) = match text.split_once('(') {
            None if text == "[0]" => (text, Kind::FirstElement),
            None => (text, Kind::Field),
            Some((name, ")")) => (name, Kind::Method(None)),
            Some((name, rest)) => {
                (name, Kind::Method(Some(CString::new(rest.strip_prefix('"')?.strip_suffix("\")")?).ok()?)))
            }
        };
        Some(Self { name: name.into(), kind, known: RwLock::default() })
    }

    /// `None` if the object has no such member, or it gives null or throws.
    pub fn get<'j>(&self, jvmti: Jvmti, jni: &'j Jni, object: Ref) -> Option<Value<'j>> {
        let (class, target) = (jni.class_of(object)?, object.raw());
        // SAFETY: each id was found in the object's own class, with a descriptor that fits its use here.
        unsafe {
            let result = match &self.kind {
                Kind::FirstElement => {
                    jvmti.signature(class.borrow())?.starts_with(b"[L").then_some(())?;
                    call!(jni.env, GetObjectArrayElement, target, 0)
                }
                Kind::Field => {
                    let (id, _) = self.member_in(jvmti, jni, class.borrow())?;
                    call!(jni.env, GetObjectField, target, id as sys::jfieldID)
                }
                Kind::Method(argument) => {
                    let (id, is_boolean) = self.member_in(jvmti, jni, class.borrow())?;
                    let argument = argument.as_ref().and_then(|text| jni.string(text));
                    let argument = jvalue {
                        l: argument.as_ref().map_or(std::ptr::null_mut(), |text| text.borrow().raw()),
                    };
                    if is_boolean {
                        let answer =
                            call!(jni.env, CallBooleanMethodA, target, id as sys::jmethodID, &argument);
                        return jni.unless_thrown(Value::Boolean(answer != 0));
                    }
                    call!(jni.env, CallObjectMethodA, target, id as sys::jmethodID, &argument)
                }
            };
            jni.own(jni.unless_thrown(result)?).map(Value::Object)
        }
    }

    fn member_in(&self, jvmti: Jvmti, jni: &Jni, class: Ref) -> Option<MemberId> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, member)) = known.iter().find(|(one, _)| jni.is_remembered_in(class, one)) {
            return member;
        }
        drop(known);
        let entry = (jni.remember(class)?, self.look_up(jvmti, jni, class));
        let (member, mut known) = (entry.1, self.known.write().unwrap_or_else(PoisonError::into_inner));
        known.truncate(MOST_CLASSES - 1);
        known.insert(0, entry);
        member
    }

    fn look_up(&self, jvmti: Jvmti, jni: &Jni, class: Ref) -> Option<MemberId> {
        let (members, fits): (_, &[&str]) = match self.kind {
            Kind::Method(None) => (jvmti.methods_of(Class(class)), &["()L", "()Z"]),
            Kind::Method(Some(_)) => (jvmti.methods_of(Class(class)), &["(Ljava/lang/String;)L"]),
            _ => (jvmti.fields_of(Class(class)), &["L"]),
        };
        let found = members.into_iter().find(|[name, descriptor]| {
            *name == self.name.as_bytes() && fits.iter().any(|start| descriptor.starts_with(start.as_bytes()))
        });
        // SAFETY: it is a class, and both texts are C strings. For a static member the JVM throws.
        unsafe {
            let Some([name, descriptor]) = found else {
                return self.look_up(
                    jvmti,
                    jni,
                    jni.own(call!(jni.env, GetSuperclass, class.raw()))?.borrow(),
                );
            };
            let (is_boolean, name, descriptor) =
                (descriptor == b"()Z", CString::new(name).ok()?, CString::new(descriptor).ok()?);
            let id = match self.kind {
                Kind::Field => {
                    call!(jni.env, GetFieldID, class.raw(), name.as_ptr(), descriptor.as_ptr()) as usize
                }
                _ => call!(jni.env, GetMethodID, class.raw(), name.as_ptr(), descriptor.as_ptr()) as usize,
            };
            jni.unless_thrown((id, is_boolean))
        }
    }
}

impl Java {
    /// `None` for any object but a `String`.
    pub fn text_of(&self, jni: &Jni, object: Ref) -> Option<Vec<u8>> {
        // SAFETY: it is a string.
        jni.is_instance(object, self.string_class.borrow()).then(|| unsafe { jni.text_of(object) })?
    }
}
