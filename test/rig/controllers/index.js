// Stand-ins for the Flux and Argo CD controllers. Each call waits for one request, answers it with the writes that the
// real controller would make, and returns the object as it was when the request was found.
export * from './argo.js';
export * from './flux.js';
