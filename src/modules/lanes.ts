import { cctpLane } from './cctp/lane.js';
import { hyperlaneLane } from './hyperlane/lane.js';
import { interopLane } from './interop/lane.js';
import type { Lane } from './lane.js';

/** Every lane is listed only here. If two lanes send on one chain, the earlier one's endpoints and policy are used. */
export const LANES: Lane[] = [cctpLane, hyperlaneLane, interopLane];

export const ENTITIES = LANES.flatMap(({ entities }) => entities ?? []);
export const LANE_KEYS = LANES.flatMap(({ key }) => key ?? []);
