import { checkSourceBalance, findBurn, makeBurn, type MinedBurn } from './burn.js';
import { Follower } from './follow.js';
import { type Plan, planBurn } from './plan.js';
import type { SelftestPorts, SelftestRequest } from './ports.js';
import { type Setting, survey } from './survey.js';

/** Makes one burn, or finds an earlier one, and follows it to finality. What it learns goes into the journal. */
export async function runSelftest(ports: SelftestPorts, request: SelftestRequest): Promise<void> {
  ports.journal.begin('preflight');
  const setting = await survey(ports, request);
  if (request.resume) return follow(setting, await findBurn(setting, request.resume), null);

  ports.journal.facts.amount = String(request.amount);
  const plan = await planBurn(setting, request);
  return follow(setting, await makeBurn(setting, plan), plan);
}

async function follow(setting: Setting, mined: MinedBurn, plan: Plan | null): Promise<void> {
  setting.journal.facts.amount = String(mined.sent.burn.amount);
  const follower = new Follower(setting, mined, plan);
  await follower.post();
  await checkSourceBalance(setting, mined, plan);
  await follower.run();
}
