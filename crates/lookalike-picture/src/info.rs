//! What a file says about itself.

use serde::{Deserialize, Serialize};

/// What a picture's header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info {
    /// The format's usual name in lower case, such as `jpeg`; `pixels` where there is no file.
    pub format: &'static str,
    /// The width as displayed.
    pub width: u32,
    /// The height as displayed.
    pub height: u32,
}

/// What a file holds besides its first picture: facts that tell shots apart, and that a copy may
/// have lost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// When the picture was taken, as `YYYY-MM-DD HH:MM:SS`, with a fraction where recorded.
    pub taken: Option<String>,
    /// The camera's make and model.
    pub camera: Option<String>,
    /// The exposure time in seconds.
    pub exposure: Option<f32>,
    /// The aperture.
    pub f_number: Option<f32>,
    /// The sensitivity.
    pub iso: Option<u32>,
    /// Whether a position is recorded.
    pub gps: bool,
    /// Bits in each sample.
    pub bit_depth: u8,
    /// Whether further frames or pages follow the first.
    pub more_frames: bool,
    /// Whether a video is embedded, as in a motion photo.
    pub video: bool,
}
