//! The code for `bakeoff.proto` is kept in `src/generated/`, so that a user's first build does not
//! have to compile a compiler for it.

use std::fs;

#[test]
fn the_generated_code_is_that_of_the_proto_file() -> Result<(), Box<dyn std::error::Error>> {
    const KEPT: &str = "src/generated/bakeoff.v1.rs";
    let folder = tempfile::tempdir()?;
    let descriptors = protox::compile(["bakeoff.proto"], ["."])?;
    tonic_prost_build::configure().btree_map(".").out_dir(&folder).compile_fds(descriptors)?;
    let fresh = fs::read_to_string(folder.path().join("bakeoff.v1.rs"))?;
    if fs::read_to_string(KEPT)? != fresh {
        fs::write(KEPT, fresh)?;
        panic!("{KEPT} was out of date, and has been written anew; commit it");
    }
    Ok(())
}
