//! NumPy's `.npy` file, as far as matrices of real numbers go. The crates that read it all build a
//! parser of Python, for the sake of record types.

/// The length of a matrix's rows, and its values row by row. A plain list is one column.
pub(super) fn matrix(file: &[u8]) -> Option<(usize, Vec<f32>)> {
    let (length, rest) = match file.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    let header = str::from_utf8(header).ok()?.replace([' ', '\'', '"'], "");
    let field = |start: &str, ends: &[char]| header.split_once(start)?.1.split(ends).next();
    let sides = field("shape:(", &[')'])?.split_terminator(',').map(|side| side.parse().ok());
    let (rows, columns): (usize, usize) = match sides.collect::<Option<Vec<_>>>()?[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        _ => return None,
    };
    let values = values(field("descr:", &[',', '}'])?, data)?;
    if Some(values.len()) != rows.checked_mul(columns) {
        return None;
    }
    let by_row = |at: usize| values[at % columns * rows + at / columns];
    let is_by_column = field("fortran_order:", &[',', '}'])? == "True";
    Some((columns, if is_by_column { (0..values.len()).map(by_row).collect() } else { values }))
}

/// `kind` is a byte order, a letter and a size, as in `<f4`.
fn values(kind: &str, data: &[u8]) -> Option<Vec<f32>> {
    let (order, kind) = kind.split_at_checked(1)?;
    macro_rules! read {
        ($number:ty) => {
            read!($number, |value: $number| value as f32)
        };
        ($number:ty, $convert:expr) => {{
            let read =
                if order == ">" { <$number>::from_be_bytes } else { <$number>::from_le_bytes };
            data.as_chunks().0.iter().map(|&bytes| read(bytes)).map($convert).collect()
        }};
    }
    Some(match kind {
        "f2" => read!(half::f16, f32::from),
        "f4" => read!(f32, f32::from),
        "f8" => read!(f64),
        "i1" => read!(i8),
        "i2" => read!(i16),
        "i4" => read!(i32),
        "i8" => read!(i64),
        "u1" | "b1" => read!(u8),
        "u2" => read!(u16),
        "u4" => read!(u32),
        "u8" => read!(u64),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::matrix;

    fn file(kind: &str, by_column: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header =
            format!("{{'descr': '{kind}', 'fortran_order': {by_column}, 'shape': {shape}, }}\n");
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat()
    }

    #[test]
    fn both_orders_give_rows() {
        let expected = Some((3, vec![1.0, 2.0, 3.0, 4.0, 5.0, -6.0]));
        assert_eq!(matrix(&file("|i1", "False", "(2, 3)", &[1, 2, 3, 4, 5, 250])), expected);
        assert_eq!(matrix(&file("|i1", "True", "(2, 3)", &[1, 4, 2, 5, 3, 250])), expected);
        assert_eq!(matrix(&file(">u2", "False", "(1,)", &[1, 0])), Some((1, vec![256.0])));
    }

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(500))]

        #[test]
        fn a_changed_file_gives_whole_rows_or_nothing(at in 0..90usize, byte: u8, cut in 0..8usize) {
            let mut bytes = file("<f4", "True", "(2, 3)", &[0; 24]);
            bytes[at] = byte;
            if let Some((columns, values)) = matrix(&bytes[..bytes.len() - cut]) {
                prop_assert!(values.len().is_multiple_of(columns));
            }
        }
    }
}
