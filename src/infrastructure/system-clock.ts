import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../application/runtime.js';

export const systemClock: Clock = { now: () => Date.now(), sleep };
