// Usage: node tus-server.cjs FOLDER PORT. The endpoint /NAME stores its uploads in FOLDER/NAME.
const http = require('node:http')
const [folder, port] = process.argv.slice(2)
const load = (name) => import(require.resolve(name))

Promise.all([load('@tus/server'), load('@tus/file-store')]).then(([{Server}, {FileStore}]) => {
  const endpoints = new Map()

  function endpoint(name) {
    if (!endpoints.has(name)) {
      const directory = `${folder}/${name}`
      const datastore = new FileStore({directory, expirationPeriodInMilliseconds: 86400000})
      endpoints.set(name, new Server({path: `/${name}`, datastore}))
    }
    return endpoints.get(name)
  }

  http
    .createServer((request, reply) => endpoint(request.url.split('/')[1]).handle(request, reply))
    .listen(Number(port), '127.0.0.1')
})
