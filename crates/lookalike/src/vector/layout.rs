//! The named parts of a vector.

/// How a part's values are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Signed bytes.
    Bytes,
    /// Floats.
    Floats,
    /// Floats, of which only those that are not 0 are kept.
    Sparse,
}

/// One feature of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its name, as in its paper.
    pub name: &'static str,
    /// How it is stored.
    pub kind: Kind,
    /// How many values it has, zeros included.
    pub len: usize,
}

/// A part's values inside a vector.
#[derive(Clone, Copy, Debug)]
pub enum Values<'a> {
    /// Signed bytes.
    Bytes(&'a [i8]),
    /// Floats.
    Floats(&'a [f32]),
    /// Rising places, and the value at each.
    Sparse(&'a [u32], &'a [f32]),
}

impl Values<'_> {
    /// Writes every value, zeros included.
    pub fn expand(self, dense: &mut [f32]) {
        match self {
            Self::Bytes(bytes) => dense.iter_mut().zip(bytes).for_each(|(to, &b)| *to = b.into()),
            Self::Floats(floats) => dense.copy_from_slice(floats),
            Self::Sparse(places, values) => {
                dense.fill(0.0);
                for (&place, &value) in places.iter().zip(values) {
                    if let Some(to) = dense.get_mut(place as usize) {
                        *to = value;
                    }
                }
            }
        }
    }
}

/// The parts of every vector of one descriptor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout(pub Vec<Part>);

impl Layout {
    /// How many values a vector has, zeros included.
    pub fn dimensions(&self) -> usize {
        self.0.iter().map(|part| part.len).sum()
    }

    /// The words in every vector, or `None` if a sparse part makes them differ.
    pub fn stride(&self) -> Option<usize> {
        let words = |part: &Part| match part.kind {
            Kind::Bytes => Some(part.len / 4),
            Kind::Floats => Some(part.len),
            Kind::Sparse => None,
        };
        self.0.iter().map(words).sum()
    }

    /// The values of each part. It ends early if the words do.
    pub fn split<'a>(&self, mut words: &'a [u32]) -> impl Iterator<Item = Values<'a>> {
        self.0.iter().map_while(move |part| {
            let mut take = |count| words.split_off(..count);
            Some(match part.kind {
                Kind::Bytes => Values::Bytes(bytemuck::cast_slice(take(part.len / 4)?)),
                Kind::Floats => Values::Floats(bytemuck::cast_slice(take(part.len)?)),
                Kind::Sparse => {
                    let count = take(1)?[0] as usize;
                    Values::Sparse(take(count)?, bytemuck::cast_slice(take(count)?))
                }
            })
        })
    }

    /// The length of the vector at the start of `words`.
    pub(crate) fn words_in(&self, words: &[u32]) -> usize {
        let length = |values| match values {
            Values::Bytes(bytes) => bytes.len() / 4,
            Values::Floats(floats) => floats.len(),
            Values::Sparse(places, _) => 1 + 2 * places.len(),
        };
        self.split(words).map(length).sum()
    }

    /// All parts joined, as floats.
    pub fn expand(&self, words: &[u32]) -> Vec<f32> {
        let mut dense = vec![0.0; self.dimensions()];
        let mut start = 0;
        for (part, values) in self.0.iter().zip(self.split(words)) {
            values.expand(&mut dense[start..start + part.len]);
            start += part.len;
        }
        dense
    }
}
