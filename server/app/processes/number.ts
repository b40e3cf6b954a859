export const NUMBER_VARIABLE = 'LEAFMINT_PROCESS_NUMBER';

/** From 1, if this is one of the processes of `serve --processes`. One that replaces another takes over its number. */
export const processNumber = (process.send && Number(process.env[NUMBER_VARIABLE])) || undefined;
