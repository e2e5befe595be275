fn main() {
    // Cargo notices when an embedded file changes, but not when one is added.
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
