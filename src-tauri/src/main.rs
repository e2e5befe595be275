//! The desktop shell: one window, and IPC commands that call the engine and the operating system.
//!
//! The commands are declared and documented in `footnote-protocol`; `ipc` binds them to their handlers.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod attachments;
mod conversations;
mod desktop;
mod doctor;
mod editing;
mod engine;
mod ipc;
mod menu;
mod menu_layout;
mod preferences;
mod projects;
mod references;
mod settings;
mod storage;
mod window;

fn main() -> tauri::Result<()> {
    footnote_engine::run_worker_if_child();
    window::configure_renderer();
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::focus_main_window(app)))
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_store::Builder::new().build())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_window_state::Builder::new().build())
        .manage(attachments::AttachmentAllowlist::default())
        .manage(attachments::DragSubscription::default())
        .manage(doctor::LastDoctorReport::default())
        .manage(engine::LazyEngine::default())
        .manage(menu::MenuSubscription::default())
        .menu(menu::build_menu)
        .on_menu_event(menu::forward_menu_event)
        .on_window_event(attachments::forward_drag_event)
        .invoke_handler(ipc::create_invoke_handler())
        .setup(|app| {
            engine::preload_engine(app.handle().clone());
            Ok(window::create_main_window(app.handle())?)
        })
        .run(tauri::generate_context!())
}
