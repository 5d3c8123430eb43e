//! The method that an instruction calls.
//!
//! Compiled code often stops for a sample only as it returns, when its own frame is gone. Its caller is then
//! on top, at the call, and the time belongs to the method that it called.

const INVOKEVIRTUAL: u8 = 182;
const INVOKEINTERFACE: u8 = 185;

/// The constant that the instruction names, if it is a call.
pub fn called_constant(bytecodes: &[u8], location: usize) -> Option<usize> {
    (INVOKEVIRTUAL..=INVOKEINTERFACE).contains(bytecodes.get(location)?).then_some(())?;
    number_at(bytecodes, location + 1)
}

/// The class, name and descriptor of a method in a constant pool.
pub fn method_named(pool: &[u8], constant: usize) -> Option<[&[u8]; 3]> {
    let starts = entry_starts(pool)?;
    let field = |entry: usize, offset: usize| number_at(pool, starts.get(entry)? + offset);
    let text = |entry: usize| pool.get(starts.get(entry)? + 3..)?.get(..field(entry, 1)?);
    let (class, name_and_type) = (field(constant, 1)?, field(constant, 3)?);
    Some([text(field(class, 1)?)?, text(field(name_and_type, 1)?)?, text(field(name_and_type, 3)?)?])
}

/// Entries are numbered from 1, and a long or a double takes two numbers.
fn entry_starts(pool: &[u8]) -> Option<Vec<usize>> {
    let (mut starts, mut start) = (vec![0], 0);
    while let Some(tag) = pool.get(start) {
        starts.extend(std::iter::repeat_n(start, if matches!(tag, 5 | 6) { 2 } else { 1 }));
        start += match tag {
            1 => 3 + number_at(pool, start + 1)?,
            7 | 8 | 16 | 19 | 20 => 3,
            15 => 4,
            3 | 4 | 9..=12 | 17 | 18 => 5,
            5 | 6 => 9,
            _ => return None,
        };
    }
    Some(starts)
}

fn number_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes([*bytes.get(at)?, *bytes.get(at + 1)?]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_named_across_a_constant_that_takes_two_numbers() {
        // 1 and 2: a long. 3: the method. 4: its class. 5: its name and type. 6 to 8: texts.
        let pool =
            b"\x05........\x0a\0\x04\0\x05\x07\0\x06\x0c\0\x07\0\x08\x01\0\x03a/B\x01\0\x01f\x01\0\x03()V";
        let (aload_0, invokestatic) = (42, 184);
        let code = [aload_0, invokestatic, 0, 3];
        assert_eq!([0, 1, 4].map(|location| called_constant(&code, location)), [None, Some(3), None]);
        assert_eq!(method_named(pool, 3), Some([&b"a/B"[..], b"f", b"()V"]));
        assert_eq!(method_named(&pool[..pool.len() - 1], 3), None);
    }
}
