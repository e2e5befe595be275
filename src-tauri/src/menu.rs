//! The native menus. Every item of Footnote's own except Quit is forwarded to the web view, which implements its action.

use footnote_platform::Platform;
use footnote_protocol::{MenuItem, Shortcut};
use parking_lot::Mutex;
use serde_json::json;
use tauri::{
    AppHandle, Manager, WebviewWindow, Wry,
    ipc::Channel,
    menu::{Menu, MenuEvent, SubmenuBuilder},
};

use crate::{
    engine::Result,
    menu_layout::{MenuEntry, SubmenuLayout, build_menu_layout, list_web_view_shortcuts},
};

/// The ID of every other item is its `MenuItem` serialized as JSON.
const QUIT_ITEM_ID: &str = "quit";

#[derive(Default)]
pub struct MenuSubscription(Mutex<Option<Channel<MenuItem>>>);

pub fn build_menu(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let menu = Menu::new(app)?;
    for SubmenuLayout { id, title, entries } in build_menu_layout(Platform::CURRENT) {
        let builder = SubmenuBuilder::with_id(app, id, title);
        menu.append(&entries.into_iter().try_fold(builder, |builder, entry| add_entry(app, builder, entry))?.build()?)?;
    }
    Ok(menu)
}

fn add_entry<'a>(
    app: &AppHandle,
    builder: SubmenuBuilder<'a, Wry, AppHandle>,
    entry: MenuEntry,
) -> tauri::Result<SubmenuBuilder<'a, Wry, AppHandle>> {
    let build_item = |id: &str, label: &str, accelerator: Option<&str>| {
        tauri::menu::MenuItem::with_id(app, id, label, true, accelerator)
    };
    Ok(match entry {
        MenuEntry::Action(item, label, accelerator) => {
            builder.item(&build_item(&json!(item).to_string(), label, Some(accelerator))?)
        }
        MenuEntry::Quit { label, accelerator } => builder.item(&build_item(QUIT_ITEM_ID, label, accelerator)?),
        MenuEntry::Separator => builder.separator(),
        MenuEntry::About => builder.about(None),
        MenuEntry::Services => builder.services(),
        MenuEntry::Hide => builder.hide(),
        MenuEntry::HideOthers => builder.hide_others(),
        MenuEntry::ShowAll => builder.show_all(),
        MenuEntry::CloseWindow => builder.close_window(),
        MenuEntry::Undo => builder.undo(),
        MenuEntry::Redo => builder.redo(),
        MenuEntry::Cut => builder.cut(),
        MenuEntry::Copy => builder.copy(),
        MenuEntry::Paste => builder.paste(),
        MenuEntry::SelectAll => builder.select_all(),
        MenuEntry::Fullscreen => builder.fullscreen(),
        MenuEntry::Minimize => builder.minimize(),
        MenuEntry::Maximize => builder.maximize(),
    })
}

pub fn forward_menu_event(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT_ITEM_ID {
        app.exit(0);
    } else if let Ok(item) = serde_json::from_str(event.id().as_ref())
        && let Some(channel) = &*app.state::<MenuSubscription>().0.lock()
    {
        channel.send(item).ok();
    }
}

pub async fn subscribe_to_menu_events(window: WebviewWindow, on_item: Channel<MenuItem>) -> Result<()> {
    *window.state::<MenuSubscription>().0.lock() = Some(on_item);
    Ok(())
}

pub async fn list_shortcuts(_window: WebviewWindow) -> Result<Vec<Shortcut>> {
    Ok(list_web_view_shortcuts(Platform::CURRENT))
}
