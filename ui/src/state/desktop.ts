// Actions that use the operating system (browser, file dialogs, clipboard, printer) and report the result in a toast.

import * as backend from '../lib/backend';
import type { ChartImage, ExportPreview, ExportRequest, PendingAttachment } from '../lib/protocol';
import { addTableViews } from './table-views';
import { toast } from './toast.svelte';

/** A chat or a project. */
export type AttachmentTarget = { addAttachments: (attachments: PendingAttachment[]) => void };

export function openUrl(url: string): void {
  backend.openUrl(url).catch(toast.showError);
}

export function openAttachment(conversationId: string, sourceNumber: number): void {
  backend.openAttachment(conversationId, sourceNumber).catch(toast.showError);
}

export function saveExport(request: ExportRequest): Promise<void> {
  return confirmSave(addTableViews(request).then(backend.saveExport));
}

export function saveChart(image: ChartImage): Promise<void> {
  return confirmSave(backend.saveChart(image));
}

async function confirmSave(command: Promise<string | null>): Promise<void> {
  const path = await command.catch(toast.showError);
  if (path) toast.showConfirmation(`Saved as ${path}`);
}

export function copyExport(request: ExportRequest, confirmation: string): Promise<void> {
  return addTableViews(request)
    .then(backend.copyExport)
    .then(() => toast.showConfirmation(confirmation), toast.showError);
}

export function previewExport(request: ExportRequest): Promise<ExportPreview> {
  return addTableViews(request).then(backend.previewExport);
}

export async function printExport(request: ExportRequest): Promise<void> {
  try {
    const printRoot = document.getElementById('print-root') as HTMLElement;
    // The engine renders this HTML from the answer tree and escapes all text. It is visible in print media only.
    printRoot.innerHTML = (await previewExport(request)).content;
    await backend.printWindow();
  } catch (error) {
    toast.showError(error);
  }
}

/** Opens a file dialog and adds the selection to `target`. Resolves to false if nothing was selected. */
export async function pickAttachments(target: AttachmentTarget, kind: 'files' | 'directories'): Promise<boolean> {
  const attachments = (await backend.pickAttachments(kind === 'directories').catch(toast.showError)) ?? [];
  target.addAttachments(attachments);
  return attachments.length > 0;
}
