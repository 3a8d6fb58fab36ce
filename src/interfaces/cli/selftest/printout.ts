import { chainNameOf } from '../../../domain/cctp/chains.js';
import { type Report, usdc, type Verdict } from '../../../domain/cctp/selftest/report.js';

export const EXIT_CODES: Record<Verdict, number> = { passed: 0, failed: 1, refused: 2, unfinished: 3 };

export function formatReport(report: Report): string {
  const { sourceChainId, destinationChainId, amount, unexpected } = report;
  const facts: [string, string | null][] = [
    ['Route', report.route],
    ['From', sourceChainId === null ? null : chainNameOf(sourceChainId)],
    ['To', destinationChainId === null ? null : chainNameOf(destinationChainId)],
    ['Amount', amount && usdc(BigInt(amount))],
    ['Burn', report.burnTxHash],
    ['Delivery', report.destinationTxHash],
  ];
  const stages = report.stages.map(
    ({ name, seconds, finished }) => `${name.padEnd(13)}${seconds.toFixed(1)} s${finished ? '' : ', not finished'}`,
  );
  const checks = report.checks.map(({ name, result, detail }) => `${result.toUpperCase().padEnd(9)}${name}: ${detail}`);
  const surprises = unexpected.map(({ from, text }) => `${from}: ${text}`);
  const sections: [string, string[]][] = [
    ['Transfer', facts.flatMap(([name, value]) => (value ? `${name.padEnd(13)}${value}` : []))],
    ['Stages', stages],
    ['Checks', checks],
    ['Unexpected', surprises.length === 0 && report.burnTxHash ? ['Nothing.'] : surprises],
  ];
  return [
    ...sections.flatMap(([title, lines]) => (lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`), ''] : [])),
    `${report.verdict.toUpperCase()}${report.reason ? `: ${report.reason}` : ''}`,
    ...report.nextSteps,
  ].join('\n');
}
