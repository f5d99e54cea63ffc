//! Plain vectors of floats, which belong to no method, as a space.

use crate::distance::{Distance, Metric};
use crate::search::Space;
use crate::vector::{Kind, Layout, Part, Rows, Table};

/// Ties go to the earlier vector.
pub(crate) fn space<'a>(
    len: usize,
    distance: Distance,
    vectors: impl Iterator<Item = &'a [f32]>,
) -> Space {
    let layout = Layout(vec![Part { name: "vector", kind: Kind::Floats, len }]);
    let metric = Metric { distance, p: 3.0, weights: vec![1.0], root_per_part: false };
    let rows = Rows::new(layout, vectors.map(|vector| (0, bytemuck::cast_slice::<_, u32>(vector))));
    Space::with_metrics(Table::new(vec![rows.into()]), vec![(metric, 1.0)])
}
