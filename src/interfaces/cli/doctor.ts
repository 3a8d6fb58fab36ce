import type { Finding } from '../../application/finding.js';
import { printable } from '../../domain/text.js';

export function formatFindings(findings: Finding[]): string {
  const lines = findings.flatMap((finding) => [
    `${finding.verdict.toUpperCase().padEnd(4)}  ${finding.subject}: ${printable(finding.text, 1000)}`,
    ...(finding.verdict === 'ok' ? [] : [`      → ${finding.remedy}`]),
  ]);
  const count = (verdict: Finding['verdict']) => findings.filter((finding) => finding.verdict === verdict).length;
  return [...lines, '', `${count('fail')} to mend, ${count('warn')} to look at, ${count('ok')} well.`].join('\n');
}
