// The row order and the charts of the tables on screen, which every export follows.

import type { ExportRequest, TableView } from '../lib/protocol';

/** `buildView` renders the table's charts only if `includesCharts`. */
type ShownTable = { conversationId: string; buildView: (includesCharts: boolean) => Promise<TableView> };

const shownTables = new Set<ShownTable>();

/** Returns the function that unregisters `table`. */
export function registerTable(table: ShownTable): () => void {
  shownTables.add(table);
  return () => shownTables.delete(table);
}

/** Returns `request` with the view of each shown table of its conversation. */
export async function addTableViews(request: ExportRequest): Promise<ExportRequest> {
  const includesCharts = request.format === 'docx' || request.format === 'html';
  const tables = [...shownTables].filter(({ conversationId }) => conversationId === request.conversation_id);
  return { ...request, table_views: await Promise.all(tables.map(({ buildView }) => buildView(includesCharts))) };
}
