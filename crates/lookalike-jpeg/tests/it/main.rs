//! Tests of the coefficient reader through its public interface.

mod damage;
mod exact;
mod libjpeg;

use lookalike_jpeg::{Coefficients, Damage, GROUP, Group, Header, Result};

/// The dequantized coefficients of each component's blocks, joined, in zigzag order.
type Blocks = Vec<Vec<i32>>;

fn read(bytes: &[u8], wanted: usize) -> Result<(Blocks, Damage)> {
    let header = Header::parse(bytes)?;
    let coefficients = Coefficients::read(&header, bytes, [wanted; 3])?;
    let mut group = Group::default();
    let components = header.components().iter().enumerate().map(|(at, component)| {
        let ([across, down], quantizers) = (component.blocks, coefficients.quantizers(at));
        let mut values = Vec::with_capacity(across * down * wanted);
        for (row, column) in (0..down).flat_map(|row| (0..across).map(move |column| (row, column)))
        {
            if column % GROUP == 0 {
                coefficients.read_group(at, row, column / GROUP, &mut group);
            }
            let quantized = (0..wanted).map(|place| group.coefficient(place)[column % GROUP]);
            values.extend(quantized.zip(quantizers).map(|(a, &b)| i32::from(a) * i32::from(b)));
        }
        values
    });
    Ok((components.collect(), coefficients.damage()))
}
