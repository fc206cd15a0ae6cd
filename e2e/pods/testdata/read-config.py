# Prints, as JSON, what oslo's own libraries read from the files and the environment in argv[1].
import json, logging.config, os, sys, tempfile

import oslo_log.formatters, yaml
from oslo_config import cfg

given, found = json.loads(sys.argv[1]), {}
os.environ.update(given["env"])
for name, text in given["files"].items():
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        if name.endswith("logging.ini"):
            logging.config.fileConfig(file.name)
            found[name] = {"level": {logger or "root": logging.getLevelName(logging.getLogger(logger).level) for logger in ("", "sqlalchemy", "cinder.scheduler")}}
        elif name.endswith("policy.yaml"):
            found[name] = {"rules": yaml.safe_load(text)}
        else:
            sections, conf = {}, cfg.ConfigOpts()
            cfg.ConfigParser(file.name, sections).parse()
            sections.get("nova", {})["password"] = None
            for section, options in sections.items():
                conf.register_opts([cfg.StrOpt(option) for option in options], None if section == "DEFAULT" else section)
            conf(["--config-file", file.name], default_config_dirs=[])
            found[name] = {section: {o: (conf if section == "DEFAULT" else conf[section])[o] for o in options} for section, options in sections.items()}
print(json.dumps(found))
