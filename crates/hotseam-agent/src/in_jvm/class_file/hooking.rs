//! Adds calls of the hooks to the start and the ends of chosen methods. All other bytes of the class stay as they are.
//!
//! `ristretto_classfile` 0.31 is not used: it rewrites every method, shortens a `try` that reaches the end of one, and
//! does not move the offsets of uninitialised objects in stack map frames.

use super::code::instructions;
use super::pool::{METHOD, NewConstants, Pool, number_at};
use super::stack_map::{self, Input};
use super::{ARETURN, HEADER, INVOKESTATIC, RETURN, bytes};

/// In a package that every loader and every module can see.
pub const HOOKS_CLASS: &str = "java/lang/HotseamHooks";
/// It takes `this`, the first three parameters, the thread and the hook's number. What is no object is null.
pub const ENTER: [&str; 2] = [
    "enter",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Thread;I)V",
];
/// It takes the result, the thread and the hook's number.
pub const EXIT: [&str; 2] = ["exit", "(Ljava/lang/Object;Ljava/lang/Thread;I)V"];

const STATIC: usize = 0x8;
const BRIDGE: usize = 0x40;
const FIRST_VERSION_WITH_STACK_MAPS: usize = 50;
const NOP: u8 = 0;
const ACONST_NULL: u8 = 1;
const SIPUSH: u8 = 17;
const ALOAD: u8 = 25;
const DUP: u8 = 89;
const IRETURN: u8 = 172;
const ATHROW: u8 = 191;

#[derive(Clone, Copy)]
pub struct Hook {
    pub number: u8,
    pub has_exit: bool,
}

/// The numbers of the constants that the new code uses.
struct Constants {
    enter: u16,
    exit: u16,
    current_thread: u16,
    throwable: u16,
    stack_map_name: Option<u16>,
}

/// `choose` is given each method's name and descriptor. `None` if it chooses none, or one cannot take its hook.
pub fn with_hooks(class: &[u8], choose: impl Fn(&[u8], &[u8]) -> Option<Hook>) -> Option<Vec<u8>> {
    let (count, rest) = (number_at(class, HEADER.len())?, class.get(HEADER.len() + 2..)?);
    let pool = Pool::read(count, rest)?;
    let mut new = NewConstants { count: u16::try_from(count + 32).ok()? - 32, bytes: pool.bytes.to_vec() };
    let constants = Constants {
        enter: new.member(METHOD, [HOOKS_CLASS, ENTER[0], ENTER[1]]),
        exit: new.member(METHOD, [HOOKS_CLASS, EXIT[0], EXIT[1]]),
        current_thread: new.member(METHOD, ["java/lang/Thread", "currentThread", "()Ljava/lang/Thread;"]),
        throwable: new.class(b"java/lang/Throwable"),
        stack_map_name: (number_at(class, 6)? >= FIRST_VERSION_WITH_STACK_MAPS)
            .then(|| new.text(b"StackMapTable")),
    };
    let body = &rest[pool.bytes.len()..];
    let mut input = Input(body);
    // The flags and the two classes, then the interfaces and the fields.
    input.take(6)?;
    let interfaces = input.number()?;
    input.take(2 * interfaces)?;
    for _ in 0..input.number()? {
        input.take(6)?;
        attributes(&mut input)?;
    }
    let methods = input.number()?;
    let before_methods = &body[..body.len() - input.0.len()];
    let mut output = [&class[..HEADER.len()], &new.count.to_be_bytes(), &new.bytes, before_methods].concat();
    let mut has_hooks = false;
    for _ in 0..methods {
        let head = input.take(6)?;
        let (flags, name, descriptor) =
            (number_at(head, 0)?, pool.text(number_at(head, 2)?)?, pool.text(number_at(head, 4)?)?);
        let mut all = attributes(&mut input)?;
        if let Some(hook) = choose(name, descriptor).filter(|_| flags & BRIDGE == 0)
            && let Some((_, code)) =
                all.iter_mut().find(|(name, _)| pool.text((*name).into()) == Some(b"Code"))
        {
            let objects = objects_at_entry(descriptor, flags & STATIC != 0, name == b"<init>")?;
            *code = hooked_code(code, &pool, &constants, hook, objects)?;
            has_hooks = true;
        }
        output.extend(head);
        write_attributes(&mut output, &all);
    }
    has_hooks.then(|| [&output, input.0].concat())
}

type Attribute = (u16, Vec<u8>);

fn attributes(input: &mut Input) -> Option<Vec<Attribute>> {
    let one = |input: &mut Input| {
        let (name, length) = (input.number()?, input.number()? << 16 | input.number()?);
        Some((name as u16, input.take(length)?.to_vec()))
    };
    (0..input.number()?).map(|_| one(input)).collect()
}

fn write_attributes(output: &mut Vec<u8>, all: &[Attribute]) {
    output.extend(bytes(&[all.len() as u16]));
    for (name, content) in all {
        output.extend([&name.to_be_bytes()[..], &(content.len() as u32).to_be_bytes(), content].concat());
    }
}

/// The local variables of `this` and of the first three parameters, where they are objects that may be passed on.
fn objects_at_entry(descriptor: &[u8], is_static: bool, is_constructor: bool) -> Option<[Option<u8>; 4]> {
    let mut objects = [(!is_static && !is_constructor).then_some(0), None, None, None];
    let (mut rest, mut local) = (descriptor.get(1..)?, u8::from(!is_static));
    for object in &mut objects[1..] {
        let element = rest.iter().position(|&letter| letter != b'[')?;
        let end = match rest[element] {
            b')' => break,
            b'L' => rest.iter().position(|&letter| letter == b';')?,
            _ => element,
        };
        *object = (end > 0).then_some(local);
        local += if matches!(rest[0], b'J' | b'D') { 2 } else { 1 };
        rest = &rest[end + 1..];
    }
    Some(objects)
}

/// Its length is a multiple of four, so that no switch needs other padding.
fn call_of(method: u16, mut arguments: Vec<u8>, constants: &Constants, hook: Hook) -> Vec<u8> {
    let [thread, method] = [constants.current_thread, method].map(u16::to_be_bytes);
    arguments.extend([
        INVOKESTATIC,
        thread[0],
        thread[1],
        SIPUSH,
        0,
        hook.number,
        INVOKESTATIC,
        method[0],
        method[1],
    ]);
    arguments.resize(arguments.len().next_multiple_of(4), NOP);
    arguments
}

fn hooked_code(
    old: &[u8],
    pool: &Pool,
    constants: &Constants,
    hook: Hook,
    objects: [Option<u8>; 4],
) -> Option<Vec<u8>> {
    let mut input = Input(old);
    let (stack, locals, length) = (input.number()?, input.number()?, input.number()? << 16 | input.number()?);
    let (old_code, handlers) = (input.take(length)?, input.number()?);
    let old_handlers = input.take(8 * handlers)?;
    let loads = objects.iter().flat_map(|local| local.map_or(vec![ACONST_NULL], |local| vec![ALOAD, local]));
    let mut code = call_of(constants.enter, loads.collect(), constants, hook);
    let exit = |result: u8| call_of(constants.exit, vec![result], constants, hook);

    let all = instructions(old_code)?;
    let returns = all.iter().filter(|one| hook.has_exit && (IRETURN..=RETURN).contains(&old_code[one.at]));
    let (returns, start, exit_length) =
        (Vec::from_iter(returns.map(|one| one.at)), code.len(), exit(NOP).len());
    // A jump to a return goes to the call before it.
    let moved = |at: usize| start + at + exit_length * returns.partition_point(|&one| one < at);
    for instruction in &all {
        if returns.binary_search(&instruction.at).is_ok() {
            code.extend(exit(if old_code[instruction.at] == ARETURN { DUP } else { ACONST_NULL }));
        }
        let at = code.len();
        code.extend(&old_code[instruction.at..][..instruction.length]);
        for jump in &instruction.jumps {
            let distance = (moved(jump.target) as i32 - at as i32).to_be_bytes();
            code[at + jump.operand..][..jump.width].copy_from_slice(&distance[4 - jump.width..]);
        }
    }
    let end = code.len();
    let mut handlers = with_moved_columns(old_handlers, 4, 3, moved)?;
    if hook.has_exit {
        // A last handler, for whatever is thrown.
        handlers.extend(bytes(&[start as u16, end as u16, end as u16, 0]));
        code.extend(exit(ACONST_NULL).into_iter().chain([ATHROW]));
    }
    // In a shorter method every distance fits into two bytes.
    i16::try_from(code.len()).ok()?;

    let (mut kept, mut frames) = (Vec::new(), None);
    for (name, content) in attributes(&mut input)? {
        let (count, table) = content.split_at_checked(2)?;
        let table = match pool.text(name.into())? {
            b"LineNumberTable" => with_moved_columns(table, 2, 1, |at| if at == 0 { 0 } else { moved(at) })?,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => with_moved_ranges(table, moved)?,
            b"StackMapTable" => {
                frames = Some(content);
                continue;
            }
            // Type annotations in code, which the JVM does not read.
            _ => continue,
        };
        kept.push((name, [count, &table].concat()));
    }
    if let Some(name) = constants.stack_map_name {
        let handler = hook.has_exit.then_some((end, constants.throwable));
        kept.push((name, stack_map::moved(frames.as_deref().unwrap_or(&[0, 0]), moved, handler)?));
    }
    let mut output = bytes(&[u16::try_from(stack + 6).ok()?, locals as u16, 0, code.len() as u16]);
    output.extend([code, bytes(&[handlers.len() as u16 / 8]), handlers].concat());
    write_attributes(&mut output, &kept);
    Some(output)
}

/// A table of two-byte numbers, of which the first `offsets` in each row are offsets in the code.
fn with_moved_columns(
    table: &[u8],
    columns: usize,
    offsets: usize,
    moved: impl Fn(usize) -> usize,
) -> Option<Vec<u8>> {
    let cell = |index: usize| {
        let number = number_at(table, 2 * index)?;
        u16::try_from(if index % columns < offsets { moved(number) } else { number }).ok()
    };
    Some(bytes(&(0..table.len() / 2).map(cell).collect::<Option<Vec<_>>>()?))
}

/// Each row of ten bytes begins with a start and a length.
fn with_moved_ranges(table: &[u8], moved: impl Fn(usize) -> usize) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    for row in table.chunks_exact(10) {
        let (start, length) = (number_at(row, 0)?, number_at(row, 2)?);
        let new_start = if start == 0 { 0 } else { moved(start) };
        output.extend(
            bytes(&[new_start as u16, (moved(start + length) - new_start) as u16]).iter().chain(&row[4..]),
        );
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use super::objects_at_entry;

    #[test]
    fn a_long_takes_two_local_variables() {
        assert_eq!(
            objects_at_entry(b"(J[ILa/B;La/C;)V", false, false),
            Some([Some(0), None, Some(3), Some(4)])
        );
        assert_eq!(objects_at_entry(b"([[La/B;)V", true, false), Some([None, Some(0), None, None]));
        assert_eq!(objects_at_entry(b"(La/B;)V", false, true), Some([None, Some(1), None, None]));
    }
}
