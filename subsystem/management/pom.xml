<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.trunkline</groupId>
    <artifactId>trunkline-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>trunkline-management</artifactId>
  <name>Trunkline management</name>
  <description>The JMX connector, Jolokia and the HTTP endpoints of a node</description>

  <properties>
    <prometheus.version>1.4.3</prometheus.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-base</artifactId>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>${prometheus.version}</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-instrumentation-jvm</artifactId>
      <version>${prometheus.version}</version>
      <exclusions>
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-tracer-otel</artifactId>
        </exclusion>
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-tracer-otel-agent</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jboss.logmanager</groupId>
      <artifactId>jboss-logmanager</artifactId>
      <version>3.1.2.Final</version>
      <exclusions>
        <exclusion>
          <groupId>jakarta.json</groupId>
          <artifactId>jakarta.json-api</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.eclipse.parsson</groupId>
          <artifactId>parsson</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jboss.modules</groupId>
      <artifactId>jboss-modules</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jolokia</groupId>
      <artifactId>jolokia-agent-jvm</artifactId>
      <version>2.6.0</version>
      <exclusions>
        <exclusion>
          <groupId>org.jolokia</groupId>
          <artifactId>jolokia-server-detector</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jolokia</groupId>
          <artifactId>jolokia-service-discovery</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jolokia</groupId>
          <artifactId>jolokia-service-history</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jolokia</groupId>
          <artifactId>jolokia-service-jsr160</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jolokia</groupId>
          <artifactId>jolokia-service-notif-sse</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jboss.logging</groupId>
      <artifactId>jboss-logging</artifactId>
    </dependency>
  </dependencies>
</project>
