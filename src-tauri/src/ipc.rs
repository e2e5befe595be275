//! The Tauri commands, generated from the declarations in `footnote-protocol`.
//!
//! Each command calls the handler of the same name with the calling window, its arguments and its channel. A missing
//! handler or a mismatched type is therefore a compile error.

use footnote_domain::*;
use footnote_protocol::*;
use tauri::{
    WebviewWindow,
    ipc::{Channel, Invoke},
};

mod handlers {
    pub use crate::{
        attachments::*, conversations::*, desktop::*, doctor::*, editing::*, menu::*, preferences::*, projects::*,
        references::*, settings::*, storage::*, window::*,
    };
}

macro_rules! define_tauri_commands {
    ($(
        $(#[doc = $doc:literal])+
        fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $(, channel $channel:ident: $message:ty)?;
    )*) => {
        $(
            #[tauri::command]
            async fn $name(
                window: WebviewWindow,
                $($argument: $type,)*
                $($channel: Channel<$message>)?
            ) -> Result<$output, AppError> {
                handlers::$name(window, $($argument,)* $($channel)?).await
            }
        )*

        pub fn create_invoke_handler() -> impl Fn(Invoke<tauri::Wry>) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($name),*]
        }
    };
}

expand_commands!(define_tauri_commands);
