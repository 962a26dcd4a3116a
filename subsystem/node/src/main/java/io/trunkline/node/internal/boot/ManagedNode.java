package io.trunkline.node.internal.boot;

import io.trunkline.management.spi.health.NodeReadiness;
import io.trunkline.node.spi.NodeMXBean;
import io.trunkline.node.spi.home.Endpoints;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.Installation;
import io.trunkline.node.spi.settings.NodeOptions;

public record ManagedNode(Home home, NodeOptions settings, Endpoints endpoints, NodeReadiness readiness)
        implements NodeMXBean {
    @Override
    public String getName() {
        return settings.name();
    }

    @Override
    public String getVersion() {
        return Installation.version();
    }

    @Override
    public String getHealth() {
        return readiness.life().name();
    }

    @Override
    public String[] getProblems() {
        return readiness.problems().toArray(String[]::new);
    }

    @Override
    public String getRole() {
        return settings.role();
    }

    @Override
    public String getHome() {
        return home.directory().toString();
    }

    @Override
    public long getPid() {
        return endpoints.pid();
    }

    @Override
    public String getConsoleUrl() {
        return endpoints.httpUrl();
    }

    @Override
    public String getJmxUrl() {
        return endpoints.jmxUrl();
    }
}
