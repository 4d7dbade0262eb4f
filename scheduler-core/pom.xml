<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.farflow</groupId>
    <artifactId>farflow</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>scheduler-core</artifactId>
  <description>The coordinator: decisions, journal, launchers and accounting.</description>

  <dependencies>
    <dependency>
      <groupId>dev.farflow</groupId>
      <artifactId>workflows</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.farflow</groupId>
      <artifactId>partitioner</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.farflow</groupId>
      <artifactId>fs-adapters</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.farflow</groupId>
      <artifactId>site-agent</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
  </dependencies>
</project>
