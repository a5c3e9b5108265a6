//! Compiles the `.proto` file, with no `protoc` to install.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=bakeoff.proto");
    let descriptors = protox::compile(["bakeoff.proto"], ["."])?;
    tonic_prost_build::configure().btree_map(".").compile_fds(descriptors)?;
    Ok(())
}
