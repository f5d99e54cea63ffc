//! AV1 frames, by the system's dav1d, which is looked for when first needed.
//!
//! The structures name the leading fields of those in `dav1d/*.h`, which are the same in ABI 6
//! (dav1d 1.0 to 1.2) and ABI 7, and leave room for the rest.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::Library;

use super::frame::{Coding, Frame, Samples};
use crate::{Error, Result};

const MISSING: &str = "AVIF needs the dav1d library, version 1.0 or later; install it with \
    `apt install dav1d`, `dnf install libdav1d` or `brew install dav1d`";

type Rest = [u64; 64];

#[repr(C)]
struct Settings {
    threads: c_int,
    max_frame_delay: c_int,
    apply_grain: c_int,
    operating_point: c_int,
    all_layers: c_int,
    frame_size_limit: c_uint,
    allocator: [*const c_void; 3],
    logger: [*const c_void; 2],
    rest: Rest,
}

#[repr(C)]
struct SequenceHeader {
    profile_to_transfer: [c_int; 6],
    matrix: c_int,
    chroma_position: c_int,
    /// The bit depth and the range: two bytes in ABI 7, two `int`s before.
    depth_and_range: [u8; 8],
}

#[repr(C)]
struct RawPicture {
    sequence: *const SequenceHeader,
    frame_header: *const c_void,
    planes: [*const u8; 3],
    strides: [isize; 2],
    width: c_int,
    height: c_int,
    layout: c_int,
    bit_depth: c_int,
    rest: Rest,
}

struct Dav1d {
    abi: u8,
    default_settings: unsafe extern "C" fn(*mut Settings),
    open: unsafe extern "C" fn(*mut *mut c_void, *const Settings) -> c_int,
    close: unsafe extern "C" fn(*mut *mut c_void),
    data_create: unsafe extern "C" fn(*mut Rest, usize) -> *mut u8,
    data_unref: unsafe extern "C" fn(*mut Rest),
    send_data: unsafe extern "C" fn(*mut c_void, *mut Rest) -> c_int,
    get_picture: unsafe extern "C" fn(*mut c_void, *mut RawPicture) -> c_int,
    picture_unref: unsafe extern "C" fn(*mut RawPicture),
    _library: Library,
}

/// A decoded picture, which owns its planes.
pub struct Picture {
    raw: RawPicture,
    dav1d: &'static Dav1d,
}

/// Decodes the first frame of some OBUs, on this thread.
pub fn decode(obus: &[u8], max_pixels: u64) -> Result<Picture> {
    let dav1d = library()?;
    // SAFETY: every structure is valid as zeros and is at least as large as dav1d's. The buffer
    // that dav1d makes holds `obus.len()` bytes. The data and the context are released once, and
    // a picture keeps its own references, so it outlives them.
    unsafe {
        let mut settings: Settings = std::mem::zeroed();
        (dav1d.default_settings)(&mut settings);
        (settings.threads, settings.max_frame_delay, settings.all_layers) = (1, 1, 0);
        settings.frame_size_limit = max_pixels.try_into().unwrap_or(c_uint::MAX);
        settings.logger = [null(); 2];
        let (mut context, mut data) = (null_mut(), [0; 64]);
        if (dav1d.open)(&mut context, &settings) != 0 {
            return Err(Error::OutOfMemory);
        }
        let mut raw: RawPicture = std::mem::zeroed();
        let buffer =
            if obus.is_empty() { null_mut() } else { (dav1d.data_create)(&mut data, obus.len()) };
        let decoded = !buffer.is_null() && {
            buffer.copy_from_nonoverlapping(obus.as_ptr(), obus.len());
            (dav1d.send_data)(context, &mut data) == 0
                && (dav1d.get_picture)(context, &mut raw) == 0
        };
        (dav1d.data_unref)(&mut data);
        (dav1d.close)(&mut context);
        if decoded { Ok(Picture { raw, dav1d }) } else { Err(Error::damaged("invalid AV1 data")) }
    }
}

/// A failure is not remembered, so a server finds a library that was installed meanwhile.
fn library() -> Result<&'static Dav1d> {
    static LOADED: OnceLock<Dav1d> = OnceLock::new();
    if let Some(dav1d) = LOADED.get() {
        return Ok(dav1d);
    }
    let found = match std::env::var_os("LOOKALIKE_DAV1D") {
        Some(path) => load(&path),
        None => names().iter().find_map(|name| load(name.as_ref())),
    };
    let dav1d = found.ok_or_else(|| Error::MissingLibrary(MISSING.into()))?;
    Ok(LOADED.get_or_init(|| dav1d))
}

fn names() -> &'static [&'static str] {
    if cfg!(target_os = "macos") {
        &[
            "/opt/homebrew/lib/libdav1d.dylib",
            "/usr/local/lib/libdav1d.dylib",
            "/opt/local/lib/libdav1d.dylib",
        ]
    } else if cfg!(windows) {
        &["dav1d.dll", "libdav1d.dll"]
    } else {
        &["libdav1d.so.7", "libdav1d.so.6"]
    }
}

fn load(name: &std::ffi::OsStr) -> Option<Dav1d> {
    // SAFETY: loading dav1d runs no code with preconditions. The signatures are those of its
    // headers, and the library stays loaded as long as the pointers. The version is a C string.
    unsafe {
        let library = Library::new(name).ok()?;
        // This function came with ABI 7. Before, only the release's number tells.
        let abi = match library.get::<unsafe extern "C" fn() -> c_uint>("dav1d_version_api") {
            Ok(version) => (version() >> 16) as u8,
            Err(_) => {
                let version = library
                    .get::<unsafe extern "C" fn() -> *const std::ffi::c_char>("dav1d_version");
                std::ffi::CStr::from_ptr(version.ok()?())
                    .to_bytes()
                    .starts_with(b"1.")
                    .then_some(6)?
            }
        };
        matches!(abi, 6 | 7).then_some(Dav1d {
            abi,
            default_settings: *library.get("dav1d_default_settings").ok()?,
            open: *library.get("dav1d_open").ok()?,
            close: *library.get("dav1d_close").ok()?,
            data_create: *library.get("dav1d_data_create").ok()?,
            data_unref: *library.get("dav1d_data_unref").ok()?,
            send_data: *library.get("dav1d_send_data").ok()?,
            get_picture: *library.get("dav1d_get_picture").ok()?,
            picture_unref: *library.get("dav1d_picture_unref").ok()?,
            _library: library,
        })
    }
}

impl Frame for Picture {
    fn coding(&self) -> Coding {
        // SAFETY: a decoded picture holds a reference to its sequence header.
        let sequence = unsafe { &*self.raw.sequence };
        let range = &sequence.depth_and_range[if self.dav1d.abi == 6 { 4..8 } else { 1..2 }];
        Coding {
            size: (self.raw.width as u32, self.raw.height as u32),
            chroma_format: self.raw.layout as u8,
            bit_depth: [self.raw.bit_depth as u8; 2],
            matrix: sequence.matrix as u16,
            full_range: range.iter().any(|&byte| byte != 0),
        }
    }

    fn row(&self, plane: usize, y: usize) -> Samples<'_> {
        let (mut width, mut height) = (self.raw.width as usize, self.raw.height as usize);
        match (plane, self.raw.layout) {
            (0, _) | (_, 3) => {}
            (_, 1) => (width, height) = (width.div_ceil(2), height.div_ceil(2)),
            (_, 2) => width = width.div_ceil(2),
            _ => height = 0,
        }
        assert!(y < height);
        // SAFETY: the plane exists and has this row, of `width` samples, aligned for their type.
        // It lives until the picture is dropped.
        unsafe {
            let start = self.raw.planes[plane].offset(y as isize * self.raw.strides[plane.min(1)]);
            if self.raw.bit_depth == 8 {
                Samples::Narrow(std::slice::from_raw_parts(start, width))
            } else {
                Samples::Wide(std::slice::from_raw_parts(start.cast(), width))
            }
        }
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        // SAFETY: dav1d filled the picture, and it is released only here.
        unsafe { (self.dav1d.picture_unref)(&mut self.raw) }
    }
}
