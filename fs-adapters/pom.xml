<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.farflow</groupId>
    <artifactId>farflow</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>fs-adapters</artifactId>
  <description>Reading, writing and identifying files on a file system.</description>

  <dependencies>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
  </dependencies>
</project>
