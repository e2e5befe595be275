//! The menus and keyboard shortcuts of each platform, as data.

use footnote_platform::Platform;
use footnote_protocol::{MenuItem, Shortcut};
use tauri::menu::{HELP_SUBMENU_ID, WINDOW_SUBMENU_ID};

/// The virtual-key codes of Windows for the keys that are not a letter or a digit. The second of a pair is on the keypad.
const KEY_CODES: [(&str, &[u8]); 5] =
    [(",", &[0xBC]), ("=", &[0xBB, 0x6B]), ("-", &[0xBD, 0x6D]), ("0", &[0x30, 0x60]), ("F1", &[0x70])];
const MODIFIER_PREFIX: &str = "CmdOrCtrl+";

pub struct SubmenuLayout {
    /// macOS adds its own items to the submenus that have Tauri's IDs for Window and Help.
    pub id: &'static str,
    pub title: &'static str,
    pub entries: Vec<MenuEntry>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MenuEntry {
    /// An item that the web view implements, with its label and its accelerator.
    Action(MenuItem, &'static str, &'static str),
    Quit {
        label: &'static str,
        accelerator: Option<&'static str>,
    },
    Separator,
    // The rest are implemented by macOS.
    About,
    Services,
    Hide,
    HideOthers,
    ShowAll,
    CloseWindow,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Fullscreen,
    Minimize,
    Maximize,
}

pub fn build_menu_layout(platform: Platform) -> Vec<SubmenuLayout> {
    use MenuEntry::*;

    let build_submenu =
        |id, title, groups: &[&[MenuEntry]]| SubmenuLayout { id, title, entries: groups.join(&Separator) };
    let new = Action(MenuItem::New, "New question", "CmdOrCtrl+N");
    let settings = Action(MenuItem::Settings, "Settings", "CmdOrCtrl+,");
    let search_entries = &[
        Action(MenuItem::Find, "Find in this conversation", "CmdOrCtrl+F"),
        Action(MenuItem::SearchHistory, "Search the history", "CmdOrCtrl+K"),
    ];
    let view_entries = &[
        Action(MenuItem::ZoomIn, "Zoom in", "CmdOrCtrl+="),
        Action(MenuItem::ZoomOut, "Zoom out", "CmdOrCtrl+-"),
        Action(MenuItem::ActualSize, "Actual size", "CmdOrCtrl+0"),
        Action(MenuItem::SidePane, "Show or hide sources", "CmdOrCtrl+J"),
    ];
    let help_menu = build_submenu(HELP_SUBMENU_ID, "&Help", &[&[Action(MenuItem::Guide, "User guide", "F1")]]);
    let quit = match platform {
        Platform::Linux => Quit { label: "Quit", accelerator: Some("CmdOrCtrl+Q") },
        Platform::MacOs => Quit { label: "Quit Footnote", accelerator: Some("CmdOrCtrl+Q") },
        // The system handles Alt+F4.
        Platform::Windows => Quit { label: "Exit", accelerator: None },
    };
    if platform != Platform::MacOs {
        return vec![
            build_submenu("file", "&File", &[&[new, settings, quit]]),
            build_submenu("edit", "&Edit", &[search_entries]),
            build_submenu("view", "&View", &[view_entries]),
            help_menu,
        ];
    }
    vec![
        // macOS makes the first submenu the application menu, whatever its title.
        build_submenu("app", "Footnote", &[&[About], &[settings], &[Services], &[Hide, HideOthers, ShowAll], &[quit]]),
        build_submenu("file", "File", &[&[new], &[CloseWindow]]),
        // Without these items, their shortcuts do not work in the web view.
        build_submenu("edit", "Edit", &[&[Undo, Redo], &[Cut, Copy, Paste, SelectAll], search_entries]),
        build_submenu("view", "View", &[view_entries, &[Fullscreen]]),
        build_submenu(WINDOW_SUBMENU_ID, "Window", &[&[Minimize, Maximize]]),
        help_menu,
    ]
}

/// Returns the shortcuts that the web view must detect itself. WebView2 receives keys in its own process, so on Windows
/// no accelerator fires while it has the focus. Elsewhere the menu handles them all.
pub fn list_web_view_shortcuts(platform: Platform) -> Vec<Shortcut> {
    if platform != Platform::Windows {
        return Vec::new();
    }
    let entries = build_menu_layout(platform).into_iter().flat_map(|submenu| submenu.entries);
    let shortcuts = entries.filter_map(|entry| {
        let MenuEntry::Action(item, _, accelerator) = entry else { return None };
        let key = accelerator.trim_start_matches(MODIFIER_PREFIX);
        // The code of a letter or a digit is its ASCII code.
        let key_codes = KEY_CODES.iter().find(|(name, _)| *name == key).map_or(key.as_bytes(), |(_, codes)| codes);
        Some(Shortcut { item, key_codes: key_codes.into(), has_ctrl: key != accelerator })
    });
    shortcuts.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_actions(platform: Platform) -> Vec<String> {
        let entries = build_menu_layout(platform).into_iter().flat_map(|submenu| submenu.entries);
        let mut actions: Vec<String> =
            entries.filter(|entry| matches!(entry, MenuEntry::Action(..))).map(|entry| format!("{entry:?}")).collect();
        actions.sort();
        actions
    }

    #[test]
    fn offers_the_same_actions_and_one_quit_item_on_every_platform() {
        for platform in Platform::ALL {
            assert_eq!(list_actions(platform), list_actions(Platform::Linux));
            let entries = build_menu_layout(platform).into_iter().flat_map(|submenu| submenu.entries);
            assert_eq!(entries.filter(|entry| matches!(entry, MenuEntry::Quit { .. })).count(), 1);
        }
    }

    #[test]
    fn starts_with_the_application_menu_and_has_clipboard_items_on_macos() {
        let layout = build_menu_layout(Platform::MacOs);
        let titles: Vec<_> = layout.iter().map(|submenu| submenu.title).collect();
        assert_eq!(titles, ["Footnote", "File", "Edit", "View", "Window", "&Help"]);
        std::assert_matches!(layout[0].entries[..], [MenuEntry::About, .., MenuEntry::Quit { .. }]);
        assert!(layout[2].entries.contains(&MenuEntry::Paste));
    }

    #[test]
    fn passes_every_shortcut_to_the_web_view_on_windows_only() {
        assert!(list_web_view_shortcuts(Platform::Linux).is_empty());
        assert!(list_web_view_shortcuts(Platform::MacOs).is_empty());
        let shortcuts = list_web_view_shortcuts(Platform::Windows);
        assert_eq!(shortcuts.len(), list_actions(Platform::Windows).len());
        for expected_shortcut in [
            Shortcut { item: MenuItem::New, key_codes: vec![78], has_ctrl: true },
            Shortcut { item: MenuItem::Settings, key_codes: vec![188], has_ctrl: true },
            Shortcut { item: MenuItem::ZoomIn, key_codes: vec![187, 107], has_ctrl: true },
            Shortcut { item: MenuItem::Guide, key_codes: vec![112], has_ctrl: false },
        ] {
            assert!(shortcuts.contains(&expected_shortcut), "{expected_shortcut:?}");
        }
    }
}
