use std::fs::{self, File};
use std::ops::Range;
use std::time::SystemTime;

use rusqlite::params;

use super::FEWEST_ROWS;
use crate::index::catalogue::{State, checksum, run};
use crate::index::methods::hold;
use crate::index::update::sweep;
use crate::neighbours::tests::themed;
use crate::vector::Vector;
use crate::{ContentHash, Index, Method, SearchOptions};

/// Stores vectors as an update would, each in a file named by its number.
fn add(index: &Index, vectors: &[[i8; 128]], numbers: Range<usize>) {
    let mut connection = index.connect().unwrap();
    let on = connection.transaction().unwrap();
    for number in numbers {
        let bytes: &[u8] = bytemuck::cast_slice(&vectors[number]);
        let sql = "INSERT INTO content VALUES (NULL, ?, 1, 'jpeg', 1, 1, '{}', NULL)";
        run(&on, sql, [ContentHash::of(bytes).0]).unwrap();
        let row = on.last_insert_rowid();
        let sql = "INSERT INTO vector VALUES (NULL, ?, 1, ?, ?)";
        run(&on, sql, params![row, checksum(bytes), bytes]).unwrap();
        let sql = "INSERT INTO file VALUES (NULL, 1, ?1, 1, 0, 0, 0, ?1, 0, 0, 0, ?2, NULL, NULL)";
        run(&on, sql, [number as i64, row]).unwrap();
    }
    State::advance(&on, false).unwrap();
    on.commit().unwrap();
    index.derive(&()).unwrap();
}

fn remove(index: &Index, numbers: Range<i64>) {
    let on = index.connect().unwrap();
    run(&on, "DELETE FROM file WHERE inode >= ? AND inode < ?", [numbers.start, numbers.end])
        .unwrap();
    sweep(&on).unwrap();
    index.derive(&()).unwrap();
}

/// The nearest row that the lists find, or `None` if they are not in use.
fn listed(index: &Index, vector: &[i8; 128], exact: bool) -> Option<u32> {
    let searcher = index.searcher(&SearchOptions { exact, ..Default::default() }).unwrap();
    Some(searcher.space().nearest_listed(&[Vector::default().bytes(vector)], 1)?[0].row)
}

#[test]
fn the_file_follows_a_collection_through_its_life() {
    let (folder, vectors) = (tempfile::tempdir().unwrap(), themed(FEWEST_ROWS * 11 / 10, 1));
    let index = Index::open_or_create(folder.path()).unwrap();
    let on = index.connect().unwrap();
    hold(&on, &Method::default().members()[0].descriptor, None).unwrap();
    run(&on, "INSERT INTO directory (path) VALUES (x'2f')", []).unwrap();
    let path = index.neighbour_path(&[1]);
    let size = || path.metadata().unwrap().len();

    add(&index, &vectors, 0..FEWEST_ROWS - 1);
    assert_eq!(listed(&index, &vectors[7], false), None);
    add(&index, &vectors, FEWEST_ROWS - 1..FEWEST_ROWS);
    assert_eq!([false, true].map(|exact| listed(&index, &vectors[7], exact)), [Some(8), None]);

    // A few changes leave the file as it is.
    let first = size();
    add(&index, &vectors, FEWEST_ROWS..FEWEST_ROWS + 9);
    remove(&index, 7..8);
    assert_eq!(listed(&index, &vectors[FEWEST_ROWS], false), Some(FEWEST_ROWS as u32 + 1));
    assert!(listed(&index, &vectors[7], false).is_some_and(|row| row != 8));
    assert_eq!(size(), first);
    add(&index, &vectors, FEWEST_ROWS + 9..vectors.len());
    assert!(size() > first);

    // Another time, as after copying, does no harm. Other bytes do.
    File::options().write(true).open(&path).unwrap().set_modified(SystemTime::now()).unwrap();
    assert_eq!(listed(&index, &vectors[9], false), Some(10));
    let mut bytes = fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_eq!((listed(&index, &vectors[9], false), index.inspect_neighbours().count()), (None, 1));
    index.derive(&()).unwrap();
    assert_eq!(
        (listed(&index, &vectors[9], false), index.inspect_neighbours().count()),
        (Some(10), 0)
    );

    // Rows that were numbered anew are not the file's.
    State::start_over(&on).unwrap();
    assert_eq!(listed(&index, &vectors[9], false), None);
    remove(&index, 0..FEWEST_ROWS as i64 / 5);
    assert!(!path.exists());
}
