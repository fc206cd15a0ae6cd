children:
- apiVersion: v1
  data:
    backend.conf: W25mcy1hXQpiYWNrZW5kX2hvc3QgPSBjaW5kZXIKbmFzX3NlY3VyZV9maWxlX29wZXJhdGlvbnMgPSB0cnVlCm5hc19zZWN1cmVfZmlsZV9wZXJtaXNzaW9ucyA9IHRydWUKbmZzX21vdW50X29wdGlvbnMgPSBuZnN2ZXJzPTQuMSxzb2Z0LHRpbWVvPTMwLHJldHJhbnM9MgpuZnNfbW91bnRfcG9pbnRfYmFzZSA9IC92YXIvbGliL2NpbmRlci9tbnQKbmZzX3Fjb3cyX3ZvbHVtZXMgPSBmYWxzZQpuZnNfc2hhcmVzX2NvbmZpZyA9IC9ldGMvY2luZGVyL2JhY2tlbmRzLmNvbmYuZC9uZnMtYS5zaGFyZXMKbmZzX3NuYXBzaG90X3N1cHBvcnQgPSBmYWxzZQpuZnNfc3BhcnNlZF92b2x1bWVzID0gdHJ1ZQp2b2x1bWVfYmFja2VuZF9uYW1lID0gbmZzLWEKdm9sdW1lX2RyaXZlciA9IGNpbmRlci52b2x1bWUuZHJpdmVycy5uZnMuTmZzRHJpdmVyCg==
    shares: bmZzLXNlcnZlci5kZW1vLnN2Yy5jbHVzdGVyLmxvY2FsOi92b2x1bWVzCg==
    store.json: ewogICJjaW5kZXIiOiAiY2luZGVyIiwKICAiYmFja2VuZCI6ICJuZnMtYSIsCiAgImxvY2F0aW9uIjogIm5mcy1zZXJ2ZXIuZGVtby5zdmMuY2x1c3Rlci5sb2NhbDovdm9sdW1lcyIsCiAgImV4cG9ydHMiOiB7CiAgICAiL3Zhci9saWIvY2luZGVyL21udC9iNGI5Y2VlYTJiYTdhODA0OTIzMjA3NWU0YjZkNzM5NSI6IHsKICAgICAgInNlcnZlciI6ICJuZnMtc2VydmVyLmRlbW8uc3ZjLmNsdXN0ZXIubG9jYWwiLAogICAgICAicGF0aCI6ICIvdm9sdW1lcyIsCiAgICAgICJtb3VudE9wdGlvbnMiOiAibmZzdmVycz00LjEsc29mdCx0aW1lbz0zMCxyZXRyYW5zPTIiCiAgICB9CiAgfQp9
    volume.conf: W0RFRkFVTFRdCmVuYWJsZWRfYmFja2VuZHMgPSBuZnMtYQo=
  immutable: true
  kind: Secret
  metadata:
    annotations:
      statehook.dev/revision: "1"
    labels:
      app.kubernetes.io/component: volume-nfs-a
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
      statehook.dev/satellite: volume
      statehook.dev/version-of: cinder-backend-nfs-a
    name: cinder-backend-nfs-a-03bc11cd
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/rollout: 62dce510
      statehook.dev/spec-hash: 1b1e436b
    labels:
      app.kubernetes.io/component: volume-nfs-a
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
      statehook.dev/satellite: volume
    name: cinder-volume-nfs-a
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: volume-nfs-a
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
    strategy:
      type: Recreate
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
        labels:
          app.kubernetes.io/component: volume-nfs-a
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
          statehook.dev/satellite: volume
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - -c
          - |
            # Runs the arguments with a stand-in for sudo that grants nothing. Cinder calls "sudo cinder-rootwrap CONFIG COMMAND"
            # even for files of its own user, as when it converts an image or copies a volume.
            set -e
            mkdir -p /tmp/bin
            printf '%s\n' '#!/bin/sh' 'shift 2' 'exec "$$@"' >/tmp/bin/sudo
            chmod +x /tmp/bin/sudo
            PATH=/tmp/bin:$$PATH exec "$$@"
          - sh
          - cinder-volume
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - --config-dir
          - /etc/cinder/backends.conf.d
          - --config-dir
          - /etc/cinder/volume.conf.d
          env:
          - name: OS_DATABASE__CONNECTION
            valueFrom:
              secretKeyRef:
                key: connection
                name: cinder-db-connection
          - name: OS_DEFAULT__TRANSPORT_URL
            valueFrom:
              secretKeyRef:
                key: transport_url
                name: cinder-transport-url
          - name: CINDER_AMQP_PORT
            value: "5672"
          image: localhost/statehook-cinder:2025.1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          name: cinder
          readinessProbe:
            exec:
              command:
              - sh
              - -c
              - /var/lib/openstack/bin/cinder-amqp-ready && exec python3 -c "$@"
              - sh
              - |
                import os, sys, time, urllib.parse

                def connect():
                    import pymysql
                    url = urllib.parse.urlsplit(os.environ["OS_DATABASE__CONNECTION"])
                    ssl = {k[4:]: v != "false" and v for k, v in urllib.parse.parse_qsl(url.query) if k.startswith("ssl_")}
                    return pymysql.connect(
                        host=url.hostname, port=url.port, database=url.path[1:], ssl=ssl, autocommit=True, connect_timeout=4,
                        user=urllib.parse.unquote(url.username), password=urllib.parse.unquote(url.password)).cursor()

                # A service whose driver is dead stays on the broker, but stops counting up its reports.
                host, note = sys.argv[1], "/tmp/heartbeat"
                seen, rose = open(note).read().split() if os.path.exists(note) else ("", 0)
                if time.time() - float(rose) > 30:
                    cursor = connect()
                    cursor.execute("SELECT coalesce(sum(report_count), 0) FROM services WHERE NOT deleted AND host = %s", [host])
                    count = str(cursor.fetchone()[0])
                    cursor.connection.close()
                    if count != seen:
                        rose = time.time() if seen else 0
                        with open(note + ".new", "w") as file:
                            print(count, rose, file=file)
                        os.rename(note + ".new", note)
                if time.time() - float(rose) > 60:
                    sys.exit(host + " has sent no heartbeat for a minute, or none yet. Its log says whether its driver has failed.")
              - cinder@nfs-a
            failureThreshold: 2
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 368Mi
            requests:
              cpu: 70m
              memory: 368Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          volumeMounts:
          - mountPath: /etc/cinder/cinder.conf.d
            name: config
            readOnly: true
          - mountPath: /etc/cinder-db-tls
            name: database-tls
            readOnly: true
          - mountPath: /etc/rabbitmq-ca
            name: broker-ca
            readOnly: true
          - mountPath: /var/lib/cinder
            name: state
          - mountPath: /tmp
            name: tmp
          - mountPath: /etc/cinder/backends.conf.d
            name: backend-config
            readOnly: true
          - mountPath: /etc/cinder/volume.conf.d
            name: volume-config
            readOnly: true
          - mountPath: /var/lib/cinder/mnt/b4b9ceea2ba7a8049232075e4b6d7395
            name: export-1f036225
        enableServiceLinks: false
        securityContext:
          fsGroup: 42424
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 42424
          runAsNonRoot: true
          runAsUser: 42424
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 30
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-b688ef71
          name: config
        - name: database-tls
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            optional: true
            secretName: cinder-db-connection
        - name: broker-ca
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            optional: true
            secretName: cinder-transport-url
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
        - name: backend-config
          secret:
            items:
            - key: backend.conf
              path: backend.conf
            - key: shares
              path: nfs-a.shares
            secretName: cinder-backend-nfs-a-03bc11cd
        - name: volume-config
          secret:
            items:
            - key: volume.conf
              path: volume.conf
            secretName: cinder-backend-nfs-a-03bc11cd
        - csi:
            driver: nfs.csi.k8s.io
            volumeAttributes:
              mountOptions: nfsvers=4.1,soft,timeo=30,retrans=2
              server: nfs-server.demo.svc.cluster.local
              share: /volumes
          name: export-1f036225
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      statehook.dev/spec-hash: f8fbc810
      statehook.dev/task-hash: 112d0233
    labels:
      app.kubernetes.io/component: prepare
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
      statehook.dev/job-of: volume-nfs-a
    name: cinder-nfs-a-prepare
    namespace: demo
  spec:
    backoffLimit: 4
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
        labels:
          app.kubernetes.io/component: prepare
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
          statehook.dev/job-of: volume-nfs-a
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - python3
          - -c
          - |
            import os, sys, time, urllib.parse

            def connect():
                import pymysql
                url = urllib.parse.urlsplit(os.environ["OS_DATABASE__CONNECTION"])
                ssl = {k[4:]: v != "false" and v for k, v in urllib.parse.parse_qsl(url.query) if k.startswith("ssl_")}
                return pymysql.connect(
                    host=url.hostname, port=url.port, database=url.path[1:], ssl=ssl, autocommit=True, connect_timeout=4,
                    user=urllib.parse.unquote(url.username), password=urllib.parse.unquote(url.password)).cursor()


            # What the Jobs of a volume backend share: their task, a limit on every wait, and Cinder's own clients.
            import contextlib, json, math, signal, threading, traceback

            import pymysql
            from cinder import objects

            objects.register_all()

            from cinder import context, db, exception, rpc
            from cinder.common import config
            from cinder.scheduler import rpcapi as scheduler_rpcapi
            from cinder.volume import rpcapi as volume_rpcapi, volume_types

            task = json.loads(sys.argv[1])
            host = task["host"]

            # The reasons with which statehook disables a service.
            DRAINING, DELETED = "its CinderBackend is drained", "its CinderBackend is deleted"
            # The share of a store that must stay free, for the writes to the volumes that it has.
            RESERVE = 0.02


            class Refusal(Exception):
                """An error whose text is meant for the user."""


            def describe(error):
                if isinstance(error, Refusal):
                    return str(error)
                first_line = str(error).strip().partition("\n")[0].rstrip(".")
                return "%s, while %s" % (first_line[:300] or type(error).__name__, watchdog.step)


            def leave_message(text):
                print(text, flush=True)
                with open("/dev/termination-log", "w") as file:
                    file.write(text)


            class Watchdog:
                """Ends the Job when one step takes too long, as on a store or a server that hangs."""

                LIMIT_SECONDS = 300

                def __init__(self):
                    self.begin("starting")
                    threading.Thread(target=self.watch, daemon=True).start()

                def begin(self, step):
                    self.step, self.since = step, time.monotonic()

                def watch(self):
                    while time.monotonic() - self.since < self.LIMIT_SECONDS:
                        time.sleep(1)
                    leave_message("nothing happened for %d s while %s" % (self.LIMIT_SECONDS, self.step))
                    os._exit(1)


            def becomes_true(condition, seconds):
                deadline = time.monotonic() + seconds
                while not condition():
                    if time.monotonic() > deadline:
                        return False
                    time.sleep(0.5)
                return True


            @contextlib.contextmanager
            def transaction():
                """Each has its own connection, because a proxy may close one that idles during a copy."""
                with connect().connection as connection:
                    connection.begin()
                    yield connection.cursor(pymysql.cursors.DictCursor)
                    connection.commit()


            def query(statement, *values):
                with transaction() as sql:
                    sql.execute(statement, values)
                    return list(sql.fetchall())


            def service_of(backend_host):
                """Returns the backend's row in the service registry, or None."""
                return next(iter(query("SELECT * FROM services WHERE NOT deleted AND host = %s", backend_host)), None)


            def backend_name(backend_host):
                return backend_host.partition("@")[2]


            def pools_of(backend_host):
                """Returns the backend's pools that the scheduler would use."""
                watchdog.begin("asking the scheduler for its pools")
                return [pool["name"] for pool in scheduler.get_pools(admin) if pool["name"].startswith(backend_host + "#")]


            def await_pools(backend_host):
                """Asks for a report if the scheduler has none, which would otherwise take up to two minutes."""
                for _ in range(12):
                    if pools := pools_of(backend_host):
                        return pools
                    backends.publish_service_capabilities(admin)
                    time.sleep(2)
                raise Refusal("the scheduler has no pool of %s, whose log says why" % backend_host)


            def find_room(pools, size, extra_specs):
                """Returns a pool on which the scheduler would place such a volume, or None."""
                watchdog.begin("asking the scheduler for room")
                request = {"volume_properties": {"size": size}, "volume_type": {"extra_specs": extra_specs}}
                return next((pool for pool in pools if scheduler.validate_host_capacity(admin, pool, request, {})), None)


            def spare_gigabytes(pool):
                """Returns what may still be written to a pool. The scheduler does not look at that where volumes are thin."""
                watchdog.begin("asking %s for its free space" % pool)
                backend_host, _, pool_name = pool.partition("#")
                stats = backends.get_capabilities(admin, backend_host, True)
                stats = next((each for each in stats.get("pools") or [] if each.get("pool_name") == pool_name), stats)
                try:
                    free, total = float(stats["free_capacity_gb"]), float(stats["total_capacity_gb"])
                    return free - RESERVE * total if math.isfinite(total) else free
                except (KeyError, TypeError, ValueError):
                    # A driver may answer "unknown".
                    return float("inf")


            def run(main):
                global admin, backends, scheduler
                # The first process of a container would ignore the signal.
                signal.signal(signal.SIGTERM, lambda *_: sys.exit("its Pod was stopped"))
                try:
                    config.CONF(["--config-dir", task["configDir"]], project="cinder")
                    rpc.init(config.CONF)
                    admin = context.get_admin_context()
                    watchdog.begin("connecting to the database")
                    backends, scheduler = volume_rpcapi.VolumeAPI(), scheduler_rpcapi.SchedulerAPI()
                    main()
                    status = 0
                except (Exception, SystemExit) as error:
                    traceback.print_exc()
                    leave_message(describe(error))
                    status = 1
                # The threads of the broker's client would keep the process alive.
                sys.stdout.flush()
                os._exit(status)


            watchdog = Watchdog()

            # A move locks its volume, and copies it into a scratch volume on the target. One transaction then swaps their data
            # and ends the lock. So a scratch volume that no lock names has either half a copy or old data, and can be deleted.
            # The lock is also the permit for the swap: a Job that has lost it can change nothing.

            # No API call makes a volume with this user that counts against no quota.
            SCRATCH_USER = "statehook-drain"
            IS_SCRATCH = "(v.user_id = '%s' AND NOT v.use_quota)" % SCRATCH_USER
            LOCK_PREFIX = "draining:"


            def unlock(lock=LOCK_PREFIX + "%"):
                """Gives a volume back to its user. Without an argument, it does so for all of the backend's."""
                watchdog.begin("unlocking volumes")
                query("""UPDATE volumes SET status = if(status = 'maintenance', 'available', status), migration_status = NULL
                    WHERE NOT deleted AND migration_status LIKE %s AND substring_index(host, '#', 1) = %s""", lock, host)


            def loose_scratch():
                """Returns those that no lock names: of the backend's own drain, and of any other that are on the backend."""
                return query("""SELECT v.id, v.status FROM volumes v WHERE NOT v.deleted AND """ + IS_SCRATCH + """
                    AND %s IN (v.display_name, substring_index(v.host, '#', 1))
                    AND NOT EXISTS (SELECT 1 FROM volumes locked WHERE locked.migration_status = concat(%s, v.id))""",
                             host, LOCK_PREFIX)


            def delete_scratch():
                watchdog.begin("deleting scratch volumes")
                # A deletion could overtake the creation, whose file would then stay.
                becomes_true(lambda: all(row["status"] != "creating" for row in loose_scratch()), 20)
                for row in loose_scratch():
                    with contextlib.suppress(exception.VolumeNotFound):
                        scratch = objects.Volume.get_by_id(admin, row["id"])
                        scratch.status = "deleting"
                        scratch.save()
                        backends.delete_volume(admin, scratch)
                becomes_true(lambda: not loose_scratch(), 20)

            # Opens a backend for volumes, declares its type, and succeeds if the scheduler would place one on it.


            def open_service():
                watchdog.begin("enabling the service")
                query("""UPDATE services SET disabled = 0, disabled_reason = NULL
                    WHERE NOT deleted AND host = %s AND disabled_reason IN (%s, %s)""", host, DRAINING, DELETED)
                service = service_of(host)
                if service and service["disabled"]:
                    raise Refusal("an administrator has disabled the service %s (%s)" % (host, service["disabled_reason"]))


            def takes_volumes(name):
                """Is false for a backend that is gone, or disabled as in a drain."""
                service = service_of(host.partition("@")[0] + "@" + name)
                return service is not None and not service["disabled"]


            def declare_type(name, extra_specs):
                watchdog.begin("declaring the volume type " + name)
                try:
                    existing = volume_types.get_volume_type_by_name(admin, name)
                except exception.VolumeTypeNotFoundByName:
                    volume_types.create(admin, name, extra_specs)
                    return

                stored = existing["extra_specs"]
                changed = {key for key in stored | extra_specs if stored.get(key) != extra_specs.get(key)}
                former_backend = stored.get("volume_backend_name")
                if former_backend and "volume_backend_name" in changed:
                    if takes_volumes(former_backend):
                        raise Refusal("the volume type %s selects the backend %s. Choose another name, or drain that one"
                                      % (name, former_backend))
                    # The type follows its volumes.
                    changed.remove("volume_backend_name")
                if changed and query("SELECT 1 FROM volumes WHERE NOT deleted AND volume_type_id = %s LIMIT 1", existing["id"]):
                    raise Refusal("volumes have the type %s, so these extra specs cannot change: %s. Set them back, or choose "
                                  "another name" % (name, ", ".join(sorted(changed))))

                db.volume_type_extra_specs_update_or_create(admin, existing["id"], extra_specs)
                for key in stored.keys() - extra_specs.keys():
                    db.volume_type_extra_specs_delete(admin, existing["id"], key)


            def main():
                # A drain may have been called off in the middle of a move.
                unlock()
                delete_scratch()
                open_service()

                extra_specs = {"volume_backend_name": backend_name(host)}
                if declared := task["volumeType"]:
                    extra_specs.update(declared.get("extraSpecs", {}))
                    declare_type(declared["name"], extra_specs)

                pools = [pool for pool in await_pools(host) if spare_gigabytes(pool) > 0]
                if not pools:
                    raise Refusal("the backend's store is full")
                if find_room(pools, 1, extra_specs):
                    print("The scheduler places volumes on", host)
                elif declared and find_room(pools, 1, {}):
                    raise Refusal("the backend does not have the capabilities that spec.volumeType.extraSpecs ask for")
                else:
                    raise Refusal("the scheduler finds no room for 1 GiB on the backend, and its log says why")


            run(main)
          - |-
            {
              "configDir": "/etc/cinder/cinder.conf.d",
              "host": "cinder@nfs-a",
              "volumeType": null
            }
          env:
          - name: OS_DATABASE__CONNECTION
            valueFrom:
              secretKeyRef:
                key: connection
                name: cinder-db-connection
          - name: OS_DEFAULT__TRANSPORT_URL
            valueFrom:
              secretKeyRef:
                key: transport_url
                name: cinder-transport-url
          image: localhost/statehook-cinder:2025.1
          imagePullPolicy: IfNotPresent
          name: cinder
          resources:
            limits:
              memory: 368Mi
            requests:
              cpu: 70m
              memory: 368Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/cinder/cinder.conf.d
            name: config
            readOnly: true
          - mountPath: /etc/cinder-db-tls
            name: database-tls
            readOnly: true
          - mountPath: /etc/rabbitmq-ca
            name: broker-ca
            readOnly: true
          - mountPath: /var/lib/cinder
            name: state
          - mountPath: /tmp
            name: tmp
        enableServiceLinks: false
        restartPolicy: Never
        securityContext:
          fsGroup: 42424
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 42424
          runAsNonRoot: true
          runAsUser: 42424
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-b688ef71
          name: config
        - name: database-tls
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            optional: true
            secretName: cinder-db-connection
        - name: broker-ca
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            optional: true
            secretName: cinder-transport-url
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: The store needs no key.
    observedGeneration: 1
    reason: CredentialsNotRequired
    status: "True"
    type: CredentialsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backend-nfs-a-03bc11cd.
    observedGeneration: 1
    reason: ConfigProjected
    status: "True"
    type: ConfigProjected
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder-volume-nfs-a is up to date and ready.
    observedGeneration: 1
    reason: VolumeServiceReady
    status: "True"
    type: VolumeServiceReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: The scheduler places volumes on the backend.
    observedGeneration: 1
    reason: Prepared
    status: "True"
    type: VolumesPlaceable
  location: nfs-server.demo.svc.cluster.local:/volumes
  observedGeneration: 1
