//! Generates the window's TypeScript types and IPC client, and fails if the committed files differ.
//!
//! `npm run protocol` sets `WRITE_PROTOCOL`, which rewrites the files.

use std::{
    any::TypeId,
    collections::{BTreeMap, HashSet},
    env, fs,
    path::Path,
};

use footnote_domain::*;
use footnote_protocol::*;
use itertools::Itertools;
use ts_rs::{Config, TS, TypeVisitor};

const OUTPUT_DIRECTORY: &str = "../../../ui/src/lib";
const HEADER: &str = "// Generated from the footnote-protocol crate by `npm run protocol`. Do not edit.\n";

/// The declarations of the visited types and of all types that they depend on.
#[derive(Default)]
struct TypeCollector {
    visited_types: HashSet<TypeId>,
    declarations: BTreeMap<String, String>,
}

impl TypeCollector {
    /// Collects `T` and returns its TypeScript name.
    fn add_type<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::visit_generics(self);
        if TypeId::of::<T>() == TypeId::of::<()>() { "void".to_owned() } else { T::name(&Config::new()) }
    }
}

impl TypeVisitor for TypeCollector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Primitives and containers have no output path and need no declaration.
        if T::output_path().is_none() || !self.visited_types.insert(TypeId::of::<T>()) {
            return;
        }
        let config = Config::new();
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
        self.declarations.insert(T::ident(&config), declaration);
        T::visit_dependencies(self);
    }
}

struct Parameter {
    name: &'static str,
    type_name: String,
}

struct Command {
    name: &'static str,
    doc_lines: &'static [&'static str],
    arguments: Vec<Parameter>,
    /// Its `type_name` is that of the messages.
    channel: Option<Parameter>,
    output_type: String,
}

macro_rules! define_collect_commands {
    ($(
        $(#[doc = $doc:literal])+
        fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $(, channel $channel:ident: $message:ty)?;
    )*) => {
        fn collect_commands(types: &mut TypeCollector) -> Vec<Command> {
            vec![$(Command {
                name: stringify!($name),
                doc_lines: &[$($doc),+],
                arguments: vec![$(Parameter { name: stringify!($argument), type_name: types.add_type::<$type>() }),*],
                channel: None $(.or(Some(Parameter {
                    name: stringify!($channel),
                    type_name: types.add_type::<$message>(),
                })))?,
                output_type: types.add_type::<$output>(),
            }),*]
        }
    };
}

expand_commands!(define_collect_commands);

/// Tauri expects the key of each argument in camel case.
fn to_camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let mut camel_case = words.next().unwrap_or_default().to_owned();
    for word in words {
        let (initial, remainder) = word.split_at(1);
        camel_case += &initial.to_uppercase();
        camel_case += remainder;
    }
    camel_case
}

fn render_function(command: &Command) -> String {
    let mut parameters = Vec::new();
    let mut payload_fields = Vec::new();
    for Parameter { name, type_name } in &command.arguments {
        let name = to_camel_case(name);
        parameters.push(format!("{name}: {type_name}"));
        payload_fields.push(name);
    }
    if let Some(Parameter { name, type_name }) = &command.channel {
        let name = to_camel_case(name);
        parameters.push(format!("{name}: (message: {type_name}) => void"));
        payload_fields.push(format!("{name}: new Channel({name})"));
    }

    let Command { name, doc_lines, output_type, .. } = command;
    let doc = doc_lines.iter().map(|line| format!(" *{line}")).join("\n");
    let signature = format!("{}({}): Promise<{output_type}>", to_camel_case(name), parameters.join(", "));
    let payload =
        if payload_fields.is_empty() { String::new() } else { format!(", {{ {} }}", payload_fields.join(", ")) };
    format!("/**\n{doc}\n */\nexport function {signature} {{\n  return invoke('{name}'{payload});\n}}\n")
}

fn render_client(commands: &[Command], types: &TypeCollector) -> String {
    let signature_types = commands.iter().flat_map(|command| {
        let parameters = command.arguments.iter().chain(&command.channel);
        parameters.map(|parameter| &parameter.type_name).chain([&command.output_type])
    });
    let identifiers = signature_types.flat_map(|name| name.split(|character: char| !character.is_alphanumeric()));
    let imported_names = identifiers.filter(|name| types.declarations.contains_key(*name)).sorted().dedup();
    let imports = imported_names.map(|name| format!("  {name},")).join("\n");
    let functions = commands.iter().map(render_function).join("\n");
    format!(
        "{HEADER}// The IPC client. A function that fails rejects with an `AppError`; see `toAppError`.\n\n\
         import {{ Channel, invoke }} from '@tauri-apps/api/core';\n\n\
         import type {{\n{imports}\n}} from './protocol';\n\n{functions}"
    )
}

fn assert_file_is_current(file_name: &str, expected_content: &str) {
    let path = Path::new(OUTPUT_DIRECTORY).join(file_name);
    if env::var_os("WRITE_PROTOCOL").is_some() {
        fs::write(&path, expected_content).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected_content, "{file_name} is stale: run `npm run protocol`");
}

#[test]
fn matches_committed_typescript() {
    let mut types = TypeCollector::default();
    types.add_type::<AppError>();
    let commands = collect_commands(&mut types);

    assert_file_is_current("protocol.ts", &format!("{HEADER}\n{}", types.declarations.values().join("\n")));
    assert_file_is_current("backend.ts", &render_client(&commands, &types));
}
