# gcbench builds this itself, from folders of conda-forge packages, so it needs no container registry.
# The layers go from the most widely shared to the least.
FROM scratch

COPY glibc/ /lib64/
COPY locale/ /usr/lib/locale/
COPY tools/ /usr/
COPY passwd /etc/passwd
# Spark's compression codecs load the C++ runtime by its bare name.
RUN ["/usr/bin/bash", "-c", "ln -s usr/bin /bin && ln -s bash /usr/bin/sh && ln -s lib64 /lib && ln -s /lib64 /usr/lib64 && ln -sf /usr/lib/libstdc++.so.6 /usr/lib/libgcc_s.so.1 /lib64/ && mkdir -m 1777 /tmp /root"]

COPY spark/ /opt/spark/
# Java expands jars/* in the order in which the folder lists its files, and a class-data archive fits only the order
# that it was made with. fuse-overlayfs, which rootless engines use, changes that order as it runs. So jars/ holds only
# links, and is a volume, which lies on the engine's own file system.
RUN ["/usr/bin/bash", "-c", "mkdir /opt/spark/jars && ln -s /opt/spark/jar-files/* /opt/spark/jars/"]
VOLUME /opt/spark/jars
COPY jdk/ /opt/jdk/
COPY python/ /opt/python/

ENV SPARK_HOME=/opt/spark PATH=/opt/python/bin:/opt/jdk/bin:/usr/bin LANG=C.UTF-8
