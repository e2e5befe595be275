import { expect, test } from 'vitest';

import type { Inline } from '../lib/protocol';
import { toPlainText } from './plain-text';

test('concatenates nested text and omits citations', () => {
  const content: Inline[] = [
    { type: 'strong', content: [{ type: 'emphasis', content: [{ type: 'text', text: '25' }] }] },
    { type: 'citation', n: 1 },
    { type: 'code', text: ' km' },
  ];
  expect(toPlainText(content)).toBe('25 km');
});
