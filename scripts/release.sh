#!/usr/bin/env bash
# The steps of .github/workflows/release.yml. Every address comes from the variables that GitHub sets.
set -euo pipefail
cd "$(dirname "$0")/.."

field() { node -p "require('./$1/package.json').$2"; }
version=$(field . version)
source_url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
# A registry takes only lower-case names.
image=$(tr '[:upper:]' '[:lower:]' <<<"ghcr.io/$GITHUB_REPOSITORY")
charts="oci://$image/charts"

check_tag() {
  if [ "$GITHUB_REF_NAME" != "v$version" ]; then
    echo "The tag is $GITHUB_REF_NAME, but package.json has version $version" >&2
    exit 1
  fi
}

# npm refuses provenance unless `repository` names the repository that the workflow runs in.
pack() {
  mkdir -p "$1"
  npm pkg set repository.type=git "repository.url=git+$source_url.git"
  (cd sdk && npm pkg set repository.type=git "repository.url=git+$source_url.git" repository.directory=sdk)
  npm pack . --pack-destination "$1"
  npm pack ./sdk --pack-destination "$1"
}

publish_packages() {
  local folder name channel=latest
  if [[ $version == *-* ]]; then channel=next; fi
  for folder in . sdk; do
    name=$(field "$folder" name)
    if [ "$(npm view "$name@$version" version 2>/dev/null)" = "$version" ]; then
      echo "$name@$version is already published"
    else
      npm publish "$1/$name-$version.tgz" --provenance --access public --tag "$channel"
    fi
  done
}

publish_image() {
  if docker manifest inspect "$image:$version" >/dev/null 2>&1; then
    echo "$image:$version is already published"
    return
  fi
  docker build --tag "$image:$version" \
    --label "org.opencontainers.image.source=$source_url" \
    --label "org.opencontainers.image.revision=$GITHUB_SHA" \
    --label "org.opencontainers.image.version=$version" .
  docker push "$image:$version"
}

# The image's tag is the chart's appVersion, so only its repository is filled in.
publish_chart() (
  if helm show chart "$charts/xrelay" --version "$version" >/dev/null 2>&1; then
    echo "$charts/xrelay:$version is already published"
    return
  fi
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  cp -R deploy/helm/xrelay "$scratch"
  sed "s|^  repository: ''$|  repository: $image|" deploy/helm/xrelay/values.yaml >"$scratch/xrelay/values.yaml"
  helm package "$scratch/xrelay" --destination "$scratch"
  helm push "$scratch/xrelay-$version.tgz" "$charts"
)

check_tag
case "${1:-}" in
  check-tag) ;;
  pack) pack "$2" ;;
  npm) publish_packages "$2" ;;
  image) publish_image ;;
  chart) publish_chart ;;
  *)
    echo "Usage: $0 check-tag | pack <folder> | npm <folder> | image | chart" >&2
    exit 2
    ;;
esac
