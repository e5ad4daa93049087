<?xml version="1.0" encoding="UTF-8"?>
<!-- Pins what build.sh uses. Maven only fetches; none of this is in the dex. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tapir</groupId>
  <artifactId>helper</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <!-- A pinned compiler gives the same classes under any JDK. -->
    <dependency>
      <groupId>org.eclipse.jdt</groupId>
      <artifactId>ecj</artifactId>
      <version>3.41.0</version>
    </dependency>
    <dependency>
      <groupId>com.jakewharton.android.repackaged</groupId>
      <artifactId>dalvik-dx</artifactId>
      <version>16.0.1</version>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
    </dependency>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>robolectric</artifactId>
      <version>4.18.1</version>
      <!-- These aren't on Maven Central. test/androidx stands in for the little that Robolectric calls. -->
      <exclusions>
        <exclusion>
          <groupId>androidx.test</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>androidx.test.espresso</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
