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

  <artifactId>trunkline-fuzz</artifactId>
  <name>Trunkline fuzz targets</name>
  <description>Jazzer targets for Trunkline's own parsers, each in its parser's package</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-transport</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-router</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-broker</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-cluster</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-kernel</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds Jazzer, and writes the class path for the run script. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.8.1</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
