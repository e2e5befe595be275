// The Svelte context through which claims, citations and tables at any depth access their turn.

import { createContext } from 'svelte';

import type { Turn } from '../lib/protocol';

/** The properties are reactive getters, so destructuring them outside `$derived` loses updates. */
type AnswerContext = { readonly conversationId: string; readonly turn: Turn };

export const [getAnswerContext, setAnswerContext] = createContext<AnswerContext>();
