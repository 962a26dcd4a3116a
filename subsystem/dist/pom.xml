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

  <artifactId>trunkline-dist</artifactId>
  <name>Trunkline distribution</name>
  <description>Lays out the installation that bin/trunkline boots on JBoss Modules</description>

  <dependencies>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-cli</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-transport</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-router</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-amqp</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-sample-cache</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-sample-counter</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-sample-chat</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-sample-rollcall</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <id>assemble</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <argument>-Dbuild.start.millis=${session.request.startTime.time}</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>io.trunkline.dist.internal.Assembler</argument>
                <argument>${project.basedir}/layout.txt</argument>
                <argument>${project.build.directory}/trunkline</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
