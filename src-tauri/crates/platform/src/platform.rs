//! [`Platform`]: the operating system as a value.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    /// Also any other Unix system.
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    pub const ALL: [Self; 3] = [Self::Linux, Self::MacOs, Self::Windows];

    /// The platform that this executable was compiled for.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };
}
