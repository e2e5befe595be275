// The editing commands behind the toolbar and the keyboard.

import { baseKeymap, chainCommands, exitCode, lift, setBlockType, toggleMark, wrapIn } from 'prosemirror-commands';
import { redo, undo } from 'prosemirror-history';
import { undoInputRule } from 'prosemirror-inputrules';
import type { Node, NodeType } from 'prosemirror-model';
import { liftListItem, sinkListItem, splitListItem, wrapInList } from 'prosemirror-schema-list';
import { type Command, type EditorState, Selection } from 'prosemirror-state';
import {
  addColumnAfter,
  addRowAfter,
  deleteColumn,
  deleteRow,
  deleteTable,
  goToNextCell,
  isInTable,
} from 'prosemirror-tables';

import { schema } from './schema';

const { nodes, marks } = schema;
const NEW_TABLE_SIZE = 3;

/** Returns the innermost node around the selection that has one of `types`, and the position before it. */
export function findAncestor(state: EditorState, ...types: NodeType[]): { node: Node; position: number } | undefined {
  const { $from } = state.selection;
  for (let depth = $from.depth; depth > 0; depth--) {
    if (types.includes($from.node(depth).type)) return { node: $from.node(depth), position: $from.before(depth) };
  }
  return undefined;
}

function toggleList(listType: NodeType): Command {
  return (state, dispatch) => {
    const list = findAncestor(state, nodes.bullet_list, nodes.ordered_list);
    if (!list) return wrapInList(listType)(state, dispatch);
    if (list.node.type === listType) return liftListItem(nodes.list_item)(state, dispatch);
    dispatch?.(state.tr.setNodeMarkup(list.position, listType));
    return true;
  };
}

const toggleQuote: Command = (state, dispatch) =>
  (findAncestor(state, nodes.quote) ? lift : wrapIn(nodes.quote))(state, dispatch);

const insertLineBreak: Command = (state, dispatch) => {
  dispatch?.(state.tr.replaceSelectionWith(nodes.line_break.create()).scrollIntoView());
  return true;
};

/** Inserts an empty table after the top-level block with the selection. */
const insertTable: Command = (state, dispatch) => {
  if (isInTable(state)) return false;
  const buildRow = (cellType: NodeType): Node =>
    nodes.table_row.create(null, Array(NEW_TABLE_SIZE).fill(cellType.createAndFill()));
  const rows = [buildRow(nodes.table_header), ...Array(NEW_TABLE_SIZE - 1).fill(buildRow(nodes.table_cell))];
  const position = state.selection.$to.after(1);
  const transaction = state.tr.insert(position, nodes.table.create(null, rows));
  dispatch?.(transaction.setSelection(Selection.near(transaction.doc.resolve(position))).scrollIntoView());
  return true;
};

export const COMMANDS = {
  undo,
  redo,
  bold: toggleMark(marks.strong),
  italic: toggleMark(marks.emphasis),
  paragraph: setBlockType(nodes.paragraph),
  heading: setBlockType(nodes.heading, { level: 2 }),
  subheading: setBlockType(nodes.heading, { level: 3 }),
  bulletList: toggleList(nodes.bullet_list),
  orderedList: toggleList(nodes.ordered_list),
  quote: toggleQuote,
  insertTable,
  addRow: addRowAfter,
  addColumn: addColumnAfter,
  deleteRow,
  deleteColumn,
  deleteTable,
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

/** Returns the commands whose format the selection has. */
export function listActiveCommands(state: EditorState): CommandName[] {
  const { $from, from, to, empty } = state.selection;
  const hasMark = (type: typeof marks.strong): boolean =>
    empty ? Boolean(type.isInSet(state.storedMarks ?? $from.marks())) : state.doc.rangeHasMark(from, to, type);
  const listType = findAncestor(state, nodes.bullet_list, nodes.ordered_list)?.node.type;
  const headingLevel: number | undefined = $from.parent.attrs.level;
  const conditions: [CommandName, boolean][] = [
    ['bold', hasMark(marks.strong)],
    ['italic', hasMark(marks.emphasis)],
    [headingLevel === undefined ? 'paragraph' : headingLevel <= 2 ? 'heading' : 'subheading', true],
    ['bulletList', listType === nodes.bullet_list],
    ['orderedList', listType === nodes.ordered_list],
    ['quote', findAncestor(state, nodes.quote) !== undefined],
  ];
  return conditions.filter(([, isActive]) => isActive).map(([name]) => name);
}

/** Outside tables and lists, Tab moves the focus as usual. */
export const KEY_BINDINGS: Record<string, Command> = {
  ...baseKeymap,
  'Mod-z': undo,
  'Mod-y': redo,
  'Shift-Mod-z': redo,
  'Mod-b': COMMANDS.bold,
  'Mod-i': COMMANDS.italic,
  Enter: chainCommands(splitListItem(nodes.list_item), baseKeymap.Enter as Command),
  'Shift-Enter': chainCommands(exitCode, insertLineBreak),
  Backspace: chainCommands(undoInputRule, baseKeymap.Backspace as Command),
  Tab: chainCommands(goToNextCell(1), sinkListItem(nodes.list_item)),
  'Shift-Tab': chainCommands(goToNextCell(-1), liftListItem(nodes.list_item)),
};
