import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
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
  return findProgram(name) ?? join(ensureCondaEnvironment(condaPackage, [condaPackage]), 'bin', name);
}

/** The folder of an environment that holds these packages of conda-forge's, installing them if need be. */
export function ensureCondaEnvironment(name: string, condaPackages: string[]): string {
  const prefix = cachePath(`conda-${name}`);
  // micromamba writes its history last, so an install that was cut short is made again.
  const history = join(prefix, 'conda-meta/history');
  if (existsSync(history) && statSync(history).size > 0) return prefix;
  const names = condaPackages.join(' ');
  if (!findProgram('micromamba')) {
    throw new Error(`${name} is missing: install micromamba, so that ${names} can come from conda-forge`);
  }
  console.error(`${name} is missing: installing ${names} from conda-forge into ${prefix}`);
  const create = 'done=$1; shift; [ -s "$done" ] || micromamba create -q -y -c conda-forge -p "$@"';
  install(names, ['sh', '-c', create, 'sh', history, prefix, ...condaPackages]);
  return prefix;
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
