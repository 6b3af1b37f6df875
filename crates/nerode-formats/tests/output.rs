//! Outputs are checked early, and written whole or not at all.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use nerode_formats::Output;

#[test]
fn nothing_is_on_the_disk_until_the_write_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.json");
    let output = Output::new(&path, &[]).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    output.write("first").unwrap();
    let failure = output.write_with(|out| {
        out.write_all(&[b'x'; 1 << 17])?;
        Err(std::io::ErrorKind::StorageFull.into())
    });
    assert!(failure.unwrap_err().to_string().contains("out.json: cannot write"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "first");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn links_and_permissions_stay() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    symlink("file", &link).unwrap();
    Output::new(&link, &[]).unwrap().write("new").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    Output::new(&link, &[]).unwrap().write("newer").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "newer");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn bad_paths_are_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let (input, link) = (folder.path().join("input"), folder.path().join("link"));
    fs::write(&input, "kept").unwrap();
    symlink(&input, &link).unwrap();
    let refusal = |name: &str| Output::new(folder.path().join(name), &[&input]).unwrap_err().to_string();
    assert!(refusal("link").contains("input of this run"));
    assert!(refusal("missing/out").contains("into the folder"));
    assert!(refusal(".").contains("is a folder"));
    assert!(refusal(&"x".repeat(300)).contains("cannot write"));
}

#[test]
fn a_device_is_written_in_place() {
    Output::new("/dev/null", &[]).unwrap().write("gone").unwrap();
    assert!(!fs::metadata("/dev/null").unwrap().is_file());
}
