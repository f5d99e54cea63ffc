//! Describes many pictures on all threads.

use lookalike_picture::Source;
use rayon::prelude::*;

use crate::method::Descriptor;
use crate::vector::Vector;
use crate::{ContentHash, Input, Progress, Result, Unit};

/// What came of reading one picture.
#[derive(Clone, Debug)]
pub struct Described {
    /// The hash of its content.
    pub hash: ContentHash,
    /// Its width as displayed.
    pub width: u32,
    /// Its height as displayed.
    pub height: u32,
    /// A vector for each descriptor.
    pub vectors: Vec<Vector>,
    /// What was wrong, if only part of the file could be read.
    pub damage: Option<String>,
}

/// Describes each input with every descriptor, from one read. A bad picture gives an error in its
/// own place and stops nothing.
///
/// ```
/// use lookalike::{Input, Method, describe_all, picture::Picture};
///
/// let red = Picture::new(2, 2, [200, 30, 30].repeat(4))?;
/// let method = Method::default();
/// let descriptors: Vec<_> = method.descriptors().collect();
/// let described = describe_all(&descriptors, &[Input::Pixels(red.into())], &())?.remove(0)?;
/// assert_eq!(method.expand(&described.vectors).len(), 128);
/// # Ok::<(), lookalike::Error>(())
/// ```
pub fn describe_all(
    descriptors: &[&Descriptor],
    inputs: &[Input],
    progress: &dyn Progress,
) -> Result<Vec<Result<Described>>> {
    descriptors.iter().try_for_each(|descriptor| descriptor.prepare(progress))?;
    progress.start("describing", Some(inputs.len() as u64), Unit::Items);
    let describe = |input: &Input| {
        input.read(|source| {
            let vectors = descriptors.iter().map(|d| d.extract(source)).collect::<Result<_>>()?;
            let hash = content_hash(input, source)?;
            let info = source.info();
            Ok(Described {
                hash,
                width: info.width,
                height: info.height,
                vectors,
                damage: source.damage(),
            })
        })
    };
    inputs.par_iter().map(|input| progress.step(1).map(|()| describe(input))).collect()
}

/// [`Input::hash`], without reading a file again that `source` holds.
pub(crate) fn content_hash(input: &Input, source: &Source) -> Result<ContentHash> {
    match input {
        Input::Path(_) => Ok(ContentHash::of(source.bytes())),
        _ => input.hash(),
    }
}
