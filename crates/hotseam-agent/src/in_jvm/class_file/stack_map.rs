//! The frames by which the verifier knows the types at each target of a jump (JVMS 4.7.4).

use super::bytes;
use super::pool::number_at;

const OBJECT: u8 = 7;
const UNINITIALISED: u8 = 8;
const ONE_ITEM: u8 = 247;
const SAME: u8 = 251;
const FULL: u8 = 255;

/// What is left to read.
pub struct Input<'b>(pub &'b [u8]);

impl<'b> Input<'b> {
    pub fn take(&mut self, count: usize) -> Option<&'b [u8]> {
        self.0.split_off(..count)
    }

    /// Of two bytes.
    pub fn number(&mut self) -> Option<usize> {
        number_at(self.take(2)?, 0)
    }
}

/// The table for code whose instructions have moved. `handler` is the offset of a new last one, and the class that it catches.
pub fn moved(table: &[u8], moved: impl Fn(usize) -> usize, handler: Option<(usize, u16)>) -> Option<Vec<u8>> {
    let mut input = Input(table);
    let count = input.number()?;
    let mut output = bytes(&[u16::try_from(count + usize::from(handler.is_some())).ok()?]);
    // A frame gives its distance from the earliest offset that it could have.
    let (mut old_earliest, mut earliest) = (0, 0);
    let copy_types = |input: &mut Input, output: &mut Vec<u8>, count: usize| {
        (0..count).try_for_each(|_| {
            let tag = input.take(1)?[0];
            output.push(tag);
            match tag {
                OBJECT => output.extend(input.take(2)?),
                UNINITIALISED => output.extend(bytes(&[moved(input.number()?) as u16])),
                _ => {}
            }
            Some(())
        })
    };
    for _ in 0..count {
        // The short forms have no room for a longer distance.
        let (kind, distance) = match input.take(1)?[0] {
            short @ ..64 => (SAME, short.into()),
            short @ 64..128 => (ONE_ITEM, usize::from(short) - 64),
            kind => (kind, input.number()?),
        };
        let at = moved(old_earliest + distance);
        output.extend([kind].into_iter().chain(bytes(&[at.checked_sub(earliest)? as u16])));
        (old_earliest, earliest) = (old_earliest + distance + 1, at + 1);
        match kind {
            ONE_ITEM => copy_types(&mut input, &mut output, 1)?,
            FULL => {
                for _locals_and_stack in 0..2 {
                    let count = input.number()?;
                    output.extend(bytes(&[count as u16]));
                    copy_types(&mut input, &mut output, count)?;
                }
            }
            _ => copy_types(&mut input, &mut output, kind.saturating_sub(SAME).into())?,
        }
    }
    if let Some((at, class)) = handler {
        let distance = at.checked_sub(earliest)? as u16;
        output.extend([vec![FULL], bytes(&[distance, 0, 1]), vec![OBJECT], bytes(&[class])].concat());
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    #[test]
    fn frames_and_uninitialised_objects_move_with_the_code() {
        // A frame at 5, and one at 9 whose stack holds the object that was made at 2.
        let moved = super::moved(
            &[0, 2, 5, 64 + 3, 8, 0, 2],
            |at| at + if at > 6 { 100 } else { 20 },
            Some((120, 9)),
        );
        let frames =
            [&[0, 3][..], &[251, 0, 25], &[247, 0, 83, 8, 0, 22], &[255, 0, 10, 0, 0, 0, 1, 7, 0, 9]];
        assert_eq!(moved, Some(frames.concat()));
    }
}
