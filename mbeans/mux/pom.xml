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

  <artifactId>trunkline-mux</artifactId>
  <name>Trunkline multiplexer</name>
  <description>Many services on one JGroups channel, each with its own view and state</description>

  <dependencies>
    <dependency>
      <groupId>io.trunkline</groupId>
      <artifactId>trunkline-base</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jgroups</groupId>
      <artifactId>jgroups</artifactId>
    </dependency>
    <dependency>
      <groupId>jakarta.inject</groupId>
      <artifactId>jakarta.inject-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>io.trunkline.mux</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Fetches old JGroups releases, whose stock configurations StockFilesTest reads. -->
    <profile>
      <id>slow</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.9.0</version>
            <executions>
              <execution>
                <phase>process-test-resources</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/old-jgroups</outputDirectory>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.jgroups</groupId>
                      <artifactId>jgroups</artifactId>
                      <version>2.6.21.Final</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.jgroups</groupId>
                      <artifactId>jgroups</artifactId>
                      <version>2.12.3.Final</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.jgroups</groupId>
                      <artifactId>jgroups</artifactId>
                      <version>3.3.5.Final</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.jgroups</groupId>
                      <artifactId>jgroups</artifactId>
                      <version>3.6.20.Final</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.jgroups</groupId>
                      <artifactId>jgroups</artifactId>
                      <version>4.2.32.Final</version>
                    </artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <old.jgroups.jars>${project.build.directory}/old-jgroups</old.jgroups.jars>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
