//! libjpeg, as an independent encoder and decoder. It ends the process on an error.
#![allow(unsafe_code)]

use std::mem::zeroed;
use std::slice;

use lookalike_jpeg::ZIGZAG;
use mozjpeg_sys::*;
use proptest::prelude::*;

use crate::Blocks;

/// All 64 coefficients of each block.
pub fn decode(bytes: &[u8]) -> Blocks {
    // SAFETY: the calls follow libjpeg's `jpegtran`, and nothing outlives the decompressor.
    unsafe {
        let (mut errors, mut info): (jpeg_error_mgr, jpeg_decompress_struct) = (zeroed(), zeroed());
        info.common.err = jpeg_std_error(&mut errors);
        jpeg_create_decompress(&mut info);
        jpeg_mem_src(&mut info, bytes.as_ptr(), bytes.len() as _);
        jpeg_read_header(&mut info, 1);
        let arrays = jpeg_read_coefficients(&mut info);
        let access = (*info.common.mem).access_virt_barray.unwrap();
        let mut components = Vec::new();
        for at in 0..info.num_components as usize {
            let component = &*info.comp_info.add(at);
            let quantizers = (*component.quant_table).quantval;
            let mut values = Vec::new();
            for row in 0..component.height_in_blocks {
                let blocks = *access(&mut info.common, *arrays.add(at), row, 1, 0);
                for block in slice::from_raw_parts(blocks, component.width_in_blocks as usize) {
                    let places = ZIGZAG.iter().map(|&place| usize::from(place));
                    values
                        .extend(places.map(|at| i32::from(block[at]) * i32::from(quantizers[at])));
                }
            }
            components.push(values);
        }
        jpeg_destroy_decompress(&mut info);
        components
    }
}

/// The encoder remarks on coarse quantizers, which are meant.
extern "C-unwind" fn keep_quiet(_: &mut jpeg_common_struct, _: c_int) {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scans {
    One,
    OneForEachComponent,
    Progressive,
}

/// A picture of gradients and noise, and how to code it.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub size: [u32; 2],
    pub noise: u8,
    pub quality: i32,
    /// Of luma, and of chroma unless the picture is grey.
    pub sampling: ([i32; 2], Option<[i32; 2]>),
    pub scans: Scans,
    pub restart: u32,
    pub own_tables: bool,
    /// Whether chroma is coded with luma's Huffman tables.
    pub shared_tables: bool,
}

impl Recipe {
    pub const PLAIN: Self = Self {
        size: [256, 256],
        noise: 40,
        quality: 85,
        sampling: ([2, 2], Some([1, 1])),
        scans: Scans::One,
        restart: 0,
        own_tables: false,
        shared_tables: false,
    };

    pub fn any() -> impl Strategy<Value = Self> {
        let luma =
            prop::sample::select(vec![[1, 1], [2, 1], [1, 2], [2, 2], [4, 1], [3, 2], [2, 4]]);
        let usual = (luma, prop::option::weighted(0.8, Just([1, 1])));
        let sampling = prop_oneof![8 => usual, 1 => Just(([1, 1], Some([2, 2]))), 1 => Just(([2, 2], Some([1, 2])))];
        let scans = prop_oneof![3 => Just(Scans::One), 1 => Just(Scans::OneForEachComponent), 2 => Just(Scans::Progressive)];
        let noise = prop_oneof![Just(0), 0..30u8, any::<u8>()];
        let quality = prop_oneof![1..100, Just(100)];
        let restart = prop_oneof![Just(0), 1..60u32];
        ([1..200u32, 1..200], noise, quality, sampling, scans, restart, any::<[bool; 2]>())
            .prop_map(
                |(size, noise, quality, sampling, scans, restart, [own_tables, shared_tables])| {
                    Self {
                        size,
                        noise,
                        quality,
                        sampling,
                        scans,
                        restart,
                        own_tables,
                        shared_tables,
                    }
                },
            )
    }

    fn row(&self, y: u32) -> Vec<u8> {
        let sample = |at: u32| {
            let hash = (at << 16 | y).wrapping_mul(0x9E37_79B9);
            let noise = (hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B) >> 24;
            (at / 3 * (at % 3) + y + noise * u32::from(self.noise) / 256) as u8
        };
        (0..3 * self.size[0]).map(sample).collect()
    }

    pub fn encode(&self) -> Vec<u8> {
        // With room enough, libjpeg allocates no buffer of its own.
        let mut bytes = vec![0; 20 * (self.size[0] as usize + 32) * (self.size[1] as usize + 32)];
        let (mut buffer, mut length) = (bytes.as_mut_ptr(), bytes.len() as _);
        let script = [0, 1, 2].map(|component| jpeg_scan_info {
            comps_in_scan: 1,
            component_index: [component, 0, 0, 0],
            Se: 63,
            ..Default::default()
        });
        // SAFETY: the calls follow libjpeg's `example.c`, and all that it points to outlives it.
        unsafe {
            let (mut errors, mut info): (jpeg_error_mgr, jpeg_compress_struct) =
                (zeroed(), zeroed());
            info.common.err = jpeg_std_error(&mut errors);
            (*info.common.err).emit_message = Some(keep_quiet);
            jpeg_create_compress(&mut info);
            jpeg_mem_dest(&mut info, &mut buffer, &mut length);
            [info.image_width, info.image_height] = self.size;
            (info.input_components, info.in_color_space) = (3, J_COLOR_SPACE::JCS_RGB);
            jpeg_c_set_int_param(&mut info, J_INT_PARAM::JINT_COMPRESS_PROFILE, JCP_FASTEST as _);
            jpeg_set_defaults(&mut info);
            jpeg_set_quality(&mut info, self.quality, 0);
            let (luma, chroma) = self.sampling;
            if chroma.is_none() {
                jpeg_set_colorspace(&mut info, J_COLOR_SPACE::JCS_GRAYSCALE);
            }
            for (at, sampling) in [Some(luma), chroma, chroma].into_iter().flatten().enumerate() {
                let component = &mut *info.comp_info.add(at);
                [component.h_samp_factor, component.v_samp_factor] = sampling;
                if self.shared_tables {
                    (component.dc_tbl_no, component.ac_tbl_no) = (0, 0);
                }
            }
            (info.restart_interval, info.optimize_coding) = (self.restart, self.own_tables.into());
            match self.scans {
                Scans::One => {}
                Scans::Progressive => jpeg_simple_progression(&mut info),
                Scans::OneForEachComponent => {
                    (info.scan_info, info.num_scans) = (script.as_ptr(), info.num_components);
                }
            }
            jpeg_start_compress(&mut info, 1);
            for y in 0..self.size[1] {
                jpeg_write_scanlines(&mut info, [self.row(y).as_ptr()].as_ptr(), 1);
            }
            jpeg_finish_compress(&mut info);
            jpeg_destroy_compress(&mut info);
        }
        assert_eq!(buffer, bytes.as_mut_ptr());
        bytes.truncate(length as usize);
        bytes
    }
}
