/** Marks the pod behind a node shell. Its value stands for the installation that made the pod. */
export const OWNER_LABEL = 'syncsleuth/node-shell';
