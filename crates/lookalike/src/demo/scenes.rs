//! The kinds of scene. Each gives the colour at a point: x runs from 0 to 1.5, y from 0 down to 1.

use super::paint::{Colour, Dice, inside, mix, ramp, shade};

type Scene = fn(Dice, f32, f32) -> Colour;

pub(super) const SCENES: [(&str, Scene); 8] = [
    ("sunset", sunset),
    ("mountains", mountains),
    ("forest", forest),
    ("city", city),
    ("flowers", flowers),
    ("beach", beach),
    ("dunes", dunes),
    ("bricks", bricks),
];

const WHITE: Colour = [250.0, 250.0, 252.0];

fn day_sky(dice: Dice, x: f32, y: f32) -> Colour {
    let sky =
        mix([dice.roll(90, 40.0, 80.0), 125.0, 215.0], [190.0, 218.0, 240.0], ramp(0.0, 0.6, y));
    mix(sky, WHITE, ramp(0.52, 0.75, dice.fork(91).noise(x * 2.5, y * 7.0, 4)))
}

fn sunset(dice: Dice, x: f32, y: f32) -> Colour {
    let horizon = dice.roll(0, 0.5, 0.75);
    let ripple = dice.noise(x * 9.0, y * 90.0, 2) - 0.5;
    let under = inside(y - horizon);
    let (seen_x, height) = (x + ripple * 0.15 * under, (horizon - y).abs());
    let low = [255.0, dice.roll(1, 110.0, 170.0), 50.0];
    let sky = mix(low, [dice.roll(2, 60.0, 120.0), 40.0, 105.0], ramp(0.0, 0.6, height));
    let sky =
        mix(sky, [110.0, 45.0, 70.0], 0.7 * ramp(0.5, 0.8, dice.noise(x * 2.0, height * 12.0, 4)));
    let sun = (seen_x - dice.roll(3, 0.25, 1.25)).hypot(height - dice.roll(4, 0.04, 0.2));
    let glow = 0.6 * ramp(0.35, 0.0, sun) + 0.4 * inside(0.06 - sun);
    let sky = shade(mix(sky, [255.0, 238.0, 170.0], glow), 1.0 - under * (0.35 + 0.4 * ripple));
    let island = 0.3 * (dice.fork(5).noise(x * 2.5, 0.0, 4) - 0.5);
    mix(sky, [35.0, 18.0, 40.0], inside(island - height))
}

fn mountains(dice: Dice, x: f32, y: f32) -> Colour {
    (0..3).fold(day_sky(dice, x, y), |behind, range| {
        let (dice, near) = (dice.fork(range), range as f32);
        let ridge = 0.15 + 0.22 * near + 0.55 * (dice.noise(x * 2.0, 0.0, 5) - 0.5).abs();
        if y < ridge - 0.01 {
            return behind;
        }
        let rock = dice.noise(x * 16.0 + y * 6.0, y * 11.0, 4);
        let slope = shade(
            [115.0 - 32.0 * near, 130.0 - 26.0 * near, 160.0 - 42.0 * near],
            0.6 + 0.8 * rock,
        );
        let snow = ramp(0.03, -0.03, y - 0.36 - 0.1 * near + 0.5 * (0.5 - rock));
        mix(behind, mix(slope, shade(WHITE, 0.75 + 0.35 * rock), snow), inside(y - ridge))
    })
}

fn forest(dice: Dice, x: f32, y: f32) -> Colour {
    let mist = mix([205.0, 225.0, 190.0], [130.0, 175.0, 120.0], y);
    (0..5).fold(mist, |behind, row| {
        let (dice, near) = (dice.fork(row), row as f32);
        let across = x * (11.0 - 1.7 * near) + dice.roll(0, 0.0, 1.0);
        let top = dice.cell(across, 0.0).roll(0, 0.0, 0.25) + 0.13 * near;
        let boughs = 0.75 + 0.25 * ((y - top) * (34.0 - 4.0 * near)).fract();
        let reach = (y - top) * 1.7 * boughs - (across.fract() - 0.5).abs();
        if reach < -0.02 {
            return behind;
        }
        let needles = 0.7 + 0.6 * dice.noise(x * 60.0, y * 60.0, 2);
        let green = mix([120.0, 165.0, 120.0], [14.0, 62.0, 30.0], near / 4.0);
        mix(behind, shade(green, needles * boughs), inside(reach / 8.0))
    })
}

fn city(dice: Dice, x: f32, y: f32) -> Colour {
    let sky = mix([8.0, 12.0, 40.0], [dice.roll(0, 50.0, 95.0), 55.0, 120.0], y);
    let moon = (x - dice.roll(1, 0.1, 1.4)).hypot(y - dice.roll(2, 0.08, 0.2));
    let sky = mix(sky, WHITE, 0.15 * ramp(0.2, 0.0, moon) + 0.8 * inside(0.04 - moon));
    (0..3).fold(sky, |behind, row| {
        let (dice, near) = (dice.fork(row), row as f32);
        let across = x * (9.0 - 2.0 * near) + dice.roll(0, 0.0, 1.0);
        let tower = dice.cell(across, 0.0);
        if y < tower.roll(0, 0.15, 0.6) + 0.17 * near || across.fract() > 0.9 {
            return behind;
        }
        let (column, floor) = (across * 7.0, y * (44.0 - 8.0 * near));
        let lit = tower.cell(column, floor).roll(0, -0.9, 1.0).max(0.0);
        let window = column.fract() > 0.4 && floor.fract() > 0.45;
        let wall = shade([34.0, 36.0, 66.0], 1.0 - 0.3 * near);
        if window { mix(wall, [255.0, 215.0, 120.0], lit) } else { wall }
    })
}

fn flowers(dice: Dice, x: f32, y: f32) -> Colour {
    let leaves = mix([15.0, 55.0, 20.0], [95.0, 150.0, 50.0], dice.noise(x * 9.0, y * 9.0, 3));
    let petal = [dice.roll(0, 215.0, 250.0), dice.roll(1, 40.0, 110.0), dice.roll(2, 110.0, 190.0)];
    (0..3).fold(leaves, |behind, layer| {
        let (dice, scale) = (dice.fork(layer), 5.0 - 1.3 * layer as f32);
        let (across, down) =
            (x * scale + dice.roll(0, 0.0, 1.0), y * scale + dice.roll(1, 0.0, 1.0));
        let flower = dice.cell(across, down);
        let right = across.fract() - flower.roll(0, 0.38, 0.62);
        let below = down.fract() - flower.roll(1, 0.38, 0.62);
        let radius = right.hypot(below) / flower.roll(2, 0.16, 0.38);
        if radius > 1.03 {
            return behind;
        }
        let lobe = (4.0 * below.atan2(right) + flower.roll(3, 0.0, 6.0)).cos().abs();
        let bloom = shade(mix(WHITE, petal, ramp(0.0, 0.7, radius)), 0.7 + 0.3 * lobe);
        let bloom = mix(bloom, [245.0, 190.0, 30.0], ramp(0.27, 0.22, radius));
        mix(behind, bloom, inside((0.6 + 0.4 * lobe - radius) / 12.0))
    })
}

fn beach(dice: Dice, x: f32, y: f32) -> Colour {
    let horizon = dice.roll(0, 0.25, 0.45);
    let shore = dice.roll(1, 0.7, 0.8)
        + dice.roll(2, -0.2, 0.2) * (x - 0.75)
        + 0.1 * dice.noise(x * 3.0, 0.0, 3);
    let waves = dice.noise(x * 8.0, y * 55.0, 3);
    let sea = shade(
        mix([10.0, 95.0, 160.0], [70.0, 205.0, 200.0], ramp(horizon, shore, y)),
        0.8 + 0.4 * waves,
    );
    let sea = mix(sea, WHITE, ramp(0.12, 0.0, shore - y + 0.25 * (0.55 - waves)));
    let sand = mix([195.0, 170.0, 125.0], [240.0, 222.0, 178.0], ramp(0.0, 0.1, y - shore));
    let sand = shade(sand, 0.93 + 0.12 * dice.noise(x * 90.0, y * 120.0, 1));
    mix(mix(day_sky(dice, x, y), sea, inside(y - horizon)), sand, inside(y - shore))
}

fn dunes(dice: Dice, x: f32, y: f32) -> Colour {
    let sky = mix([120.0, 170.0, 215.0], [245.0, 225.0, 190.0], ramp(-0.1, 0.35, y));
    (0..5).fold(sky, |behind, row| {
        let dice = dice.fork(row);
        let crest = |x: f32| 0.08 + 0.15 * row as f32 + 0.32 * dice.noise(x * 1.8, 0.0, 2);
        let depth = y - crest(x);
        if depth < -0.01 {
            return behind;
        }
        let facing = ramp(-0.004, 0.004, crest(x + 0.02 - depth) - crest(x - depth));
        let ripples = (depth * 260.0 + 14.0 * dice.noise(x * 7.0, y * 7.0, 1)).sin();
        let sand = mix([238.0, 172.0, 92.0], [160.0, 88.0, 48.0], 0.7 * facing + depth);
        mix(behind, shade(sand, 1.0 + 0.012 * row as f32 * ripples), inside(depth))
    })
}

fn bricks(dice: Dice, x: f32, y: f32) -> Colour {
    let rows = dice.roll(0, 8.0, 14.0);
    let down = (y + dice.roll(1, -0.06, 0.06) * x + 1.0) * rows;
    let across = x * rows / 2.6 + 0.5 * down.floor() + dice.roll(2, 0.0, 1.0);
    let (brick, grain) = (dice.cell(across, down), dice.noise(x * 45.0, y * 45.0, 3));
    let clay = [brick.roll(0, 135.0, 190.0), brick.roll(1, 62.0, 88.0), brick.roll(2, 45.0, 62.0)];
    let edge = (across.fract() * 2.6).min(down.fract()) + 0.1 * (grain - 0.5);
    let wall = mix([190.0, 182.0, 168.0], clay, ramp(0.11, 0.17, edge));
    shade(wall, (0.75 + 0.5 * grain) * (0.7 + 0.55 * dice.noise(x * 2.0, y * 2.0, 2)))
}
