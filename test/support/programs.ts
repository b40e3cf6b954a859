import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { cachePath } from './temp.js';

// policy-rc.d keeps packages from starting system services. One that was there before is left alone.
const APT_INSTALL = `
  set -e
  policy=/usr/sbin/policy-rc.d
  if [ ! -e $policy ]; then
    trap 'rm -f $policy' EXIT
    trap 'exit 1' INT TERM
    printf '#!/bin/sh\\nexit 101\\n' > $policy
    chmod +x $policy
  fi
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq
  apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=600 "$@"`;

/** The full path of a program, if it is installed. Debian keeps servers in sbin, off a user's PATH. */
export function findProgram(name: string): string | undefined {
  const directories = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const candidates = isAbsolute(name) ? [name] : directories.map((directory) => join(directory, name));
  return candidates.find((path) => existsSync(path));
}

/** The full path of a program (or of a file, given by its full path), installing its Debian package if need be. */
export function ensureProgram(name: string, debianPackage = name): string {
  if (!findProgram(name)) installDebian([debianPackage], name);
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is still missing after installing ${debianPackage}`);
  return path;
}

/** For libraries, which have no program to look for. */
export function ensurePackages(...debianPackages: string[]): void {
  const missing = debianPackages.filter(
    (name) => spawnSync('dpkg-query', ['-W', `-f=\${db:Status-Status}`, name]).stdout?.toString() !== 'installed',
  );
  if (missing.length > 0) installDebian(missing, missing.join(', '));
}

/** The full path of a program that Debian lacks, installing it from conda-forge if need be. */
export function ensureCondaProgram(name: string, condaPackage = name): string {
  const prefix = cachePath(`conda-${condaPackage}`);
  const installed = join(prefix, 'bin', name);
  const found = findProgram(name) ?? findProgram(installed);
  if (found) return found;
  if (!findProgram('micromamba')) {
    throw new Error(`${name} is missing: put it on PATH, or install micromamba so that it can come from conda-forge`);
  }
  console.error(`${name} is missing: installing ${condaPackage} from conda-forge into ${prefix}`);
  const create = '[ -e "$1" ] || micromamba create -q -y -p "$2" -c conda-forge "$3"';
  install(condaPackage, ['sh', '-c', create, 'sh', installed, prefix, condaPackage]);
  return installed;
}

function installDebian(packages: string[], wanted: string): void {
  const isRoot = process.getuid?.() === 0;
  const names = packages.join(' ');
  if (!findProgram('apt-get') || !(isRoot || findProgram('sudo'))) {
    throw new Error(`${wanted} is missing: install it and run again (on Debian or Ubuntu: apt-get install ${names})`);
  }
  console.error(`${wanted} is missing: installing ${names} with apt-get`);
  install(names, [...(isRoot ? [] : ['sudo']), 'sh', '-c', APT_INSTALL, 'sh', ...packages]);
}

/** Runs one installer at a time across all test processes. */
function install(what: string, command: string[]): void {
  const lock = findProgram('flock') ? ['flock', cachePath('install.lock')] : [];
  const [program = '', ...args] = [...lock, ...command];
  const { status, stderr } = spawnSync(program, args, { stdio: ['inherit', 'ignore', 'pipe'], encoding: 'utf8' });
  if (status !== 0) throw new Error(`could not install ${what}; install it by hand and run again\n${stderr}`);
}
