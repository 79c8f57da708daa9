// Hands the app's state to every component.

import { createContext } from "svelte";
import type { App } from "./app.svelte";

export const [useApp, provideApp] = createContext<App>();
