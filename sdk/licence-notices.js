import { readFileSync } from 'node:fs';

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** Makes a bundled file's banner, because the licences of its libraries require their text in every copy. */
export function licenceNotices({ moduleIds }) {
  const folders = new Set(moduleIds.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    return `/*! This file includes ${name} ${version}.\n\n${readFileSync(`${folder}/LICENSE`, 'utf8').trim()}\n*/`;
  });
  return notices.join('\n');
}
