// The import graph between the files of one Rust crate. An edge leads to the file that defines an item, so
// re-exports are followed. `mod` declarations, `pub use` and `#[cfg(test)]` modules add no edge.

import { posix } from 'node:path';

const COMMENT_OR_LITERAL = /\/\/.*|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
const INLINE_TEST_MODULE = /^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{$[^]*?^\}/gm;
const TEST_MODULE_DECLARATION = /^#\[cfg\(test\)\]\n(?:pub\S* )?mod (\w+);/gm;
const USE_DECLARATION = /^\s*(pub\S* )?use ([^;]+);/gm;
const DEFINITION =
  /^(?:pub\S* )?(?:(?:async |const |unsafe )*fn|struct|enum|trait|type|const|static|macro_rules!) (\w+)/gm;
const PATH = /(?<![\w:])\w+(?:::\w+)+/g;

/** Expands `a::{b, c::{d as e}}` to `a::b` and `a::c::d as e`. */
function expandUseTree(tree) {
  const innermostGroup = /([\w:]*)\{([^{}]*)\}/;
  const splitItems = (list) => list.match(/[^,\s][^,]*/g)?.map((item) => item.trim()) ?? [];
  while (innermostGroup.test(tree)) {
    tree = tree.replace(innermostGroup, (_, prefix, list) => splitItems(list).map((item) => prefix + item));
  }
  return splitItems(tree);
}

function parseModule(file, source) {
  const code = source.replace(COMMENT_OR_LITERAL, '').replace(INLINE_TEST_MODULE, '');
  const imports = [...code.matchAll(USE_DECLARATION)].flatMap(([, visibility, tree]) =>
    expandUseTree(tree).map((item) => {
      const [path, alias] = item.split(' as ');
      const segments = path.replace(/::self$/, '').split('::');
      return { segments, name: alias ?? segments.at(-1), isReexport: visibility !== undefined };
    }),
  );
  const inlinePaths = code.replace(USE_DECLARATION, '').match(PATH) ?? [];
  return {
    file,
    imports,
    path: posix.join('/', file.replace(/(^(lib|main)|\/mod)?\.rs$/, '')),
    definitions: new Set([...code.matchAll(DEFINITION)].map(([, name]) => name)),
    testModuleNames: [...code.matchAll(TEST_MODULE_DECLARATION)].map(([, name]) => name),
    usedPaths: [
      ...imports.filter(({ isReexport }) => !isReexport).map(({ segments }) => segments),
      ...inlinePaths.map((path) => path.split('::')),
    ],
  };
}

/** Returns the module that the path segment `name` denotes in `module`, if any. */
function findModule(modules, module, name) {
  return modules.get(name === 'crate' ? '/' : posix.join(module.path, { self: '.', super: '..' }[name] ?? name));
}

/** Resolves a path from `module` to the module that defines the item, or to undefined outside the crate. */
function resolvePath(modules, module, [name, ...remainder], visited = new Set()) {
  const namedModule = findModule(modules, module, name);
  if (namedModule && remainder.length > 0) return resolvePath(modules, namedModule, remainder, visited);

  // Glob imports can lead back to the same module.
  const key = `${module.path} ${name}`;
  if (visited.has(key)) return undefined;
  visited.add(key);

  if (name === '*' || module.definitions.has(name)) return module;
  return module.imports
    .filter((item) => item.name === name || item.name === '*')
    .filter((item) => findModule(modules, module, item.segments[0]))
    .map(({ segments }) => (segments.at(-1) === '*' ? segments.with(-1, name) : segments))
    .map((segments) => resolvePath(modules, module, [...segments, ...remainder], visited))
    .find(Boolean);
}

/** `sources` maps each file's path below `src/` to its text. Returns a map from each file to the files it imports. */
export function buildRustImportGraph(sources) {
  const parsedModules = Object.entries(sources).map(([file, source]) => parseModule(file, source));
  const modules = new Map(parsedModules.map((module) => [module.path, module]));
  const testPaths = parsedModules.flatMap(({ path, testModuleNames }) =>
    testModuleNames.map((name) => posix.join(path, name, '/')),
  );
  const findImportedFiles = (module) =>
    module.usedPaths
      .map((segments) => resolvePath(modules, module, segments)?.file)
      .filter((file) => file !== undefined && file !== module.file);
  return new Map(
    parsedModules
      .filter(({ path }) => !testPaths.some((testPath) => `${path}/`.startsWith(testPath)))
      .map((module) => [module.file, new Set(findImportedFiles(module))]),
  );
}
