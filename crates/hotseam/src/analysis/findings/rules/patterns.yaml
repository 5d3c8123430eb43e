# Rules that are only patterns of frames and a text, in the order in which they claim time. docs/findings.md explains the keys.

- kind: logging
  frames: [java.util.logging.Logger.*, org.apache.log4j.Category.*, org.apache.logging.log4j.spi.AbstractLogger.*,
    org.apache.logging.log4j.core.Logger.*, ch.qos.logback.classic.Logger.*, org.slf4j.*Logger*, org.jboss.logging.Logger.*]
  states: [running, native, cpu-queue, file, socket, lock]
  title: spends its time on logging
  advice: Log once for a whole batch, lower the messages to a level that is switched off, or use a buffered or asynchronous appender. Leave the caller's class and line out of the format.

- kind: class-churn
  frames: [groovy.lang.GroovyShell.parse, groovy.lang.GroovyClassLoader.parseClass, org.codehaus.janino.*.cook,
    com.sun.tools.javac.api.JavacTaskImpl.call, net.bytebuddy.dynamic.*.make, net.bytebuddy.dynamic.*.load]
  states: [running, native, cpu-queue, file]
  users_only: true
  title: compiles a new class for each use
  advice: Compile each script or expression once, keep the class in a map by its source, and pass what varies as arguments.
- kind: class-churn
  frames: [java.lang.ClassLoader.defineClass*, java.net.URLClassLoader.findClass, java.lang.invoke.MethodHandles$Lookup.define*,
    java.lang.reflect.Proxy$ProxyBuilder.*, java.lang.reflect.Proxy$ProxyClassFactory.*, "*.findClass"]
  unless: [jdk.internal.loader.BuiltinClassLoader.findClassOnClassPathOrNull, sun.misc.Launcher$AppClassLoader.loadClass,
    java.lang.invoke.MethodHandleNatives.*]
  states: [running, native, cpu-queue, file]
  direct: true
  users_only: true
  title: defines a new class for each use
  advice: Keep the class loader or the class, and reuse it. Each new class also starts in the interpreter.

- kind: thread-churn
  frames: [java.lang.Thread.start, java.lang.Thread.start0, java.lang.Thread.<init>]
  title: starts a new thread for each small task
  advice: Submit the tasks to one ExecutorService that lives as long as the program.

- kind: repeated-setup
  frames: [java.text.*Format.<init>, java.text.*Format.get*Instance, java.text.Collator.getInstance,
    java.time.format.DateTimeFormatter.ofPattern, java.time.format.DateTimeFormatterBuilder.appendPattern]
  unless: [java.util.Formatter.*]
  title: makes a new formatter for each use
  advice: Make it once. A DateTimeFormatter can be shared in a static field; SimpleDateFormat and DecimalFormat are not thread-safe, so keep one for each thread.
- kind: repeated-setup
  frames: [java.security.*.getInstance, javax.crypto.*.getInstance, java.security.SecureRandom.<init>, javax.net.ssl.SSLContext.init,
    sun.security.provider.SecureRandom.init]
  title: looks up a security provider for each use
  advice: Get the digest, cipher or generator once for each thread, and reuse it.
- kind: repeated-setup
  frames: [com.fasterxml.jackson.databind.ObjectMapper.<init>, com.fasterxml.jackson.databind.*._createAndCache*,
    com.google.gson.Gson.<init>, com.google.gson.internal.bind.ReflectiveTypeAdapterFactory.create, "*.bind.JAXBContext.newInstance",
    org.yaml.snakeyaml.Yaml.<init>]
  users_only: true
  least_share: 0.25
  title: makes a new mapper for each use, which must then study the classes again
  advice: Keep one mapper in a static final field. ObjectMapper, Gson and JAXBContext can be shared between threads; Yaml cannot.
- kind: repeated-setup
  frames: [javax.xml.*Factory.newInstance, javax.xml.*Factory.newFactory, com.sun.org.apache.*FactoryImpl.new*,
    org.apache.xerces.*FactoryImpl.new*, java.util.ServiceLoader$*, javax.script.ScriptEngineManager.*]
  users_only: true
  title: makes a new factory or parser for each use
  advice: Make the factory once, and keep one parser or transformer for each thread.
- kind: repeated-setup
  frames: [java.sql.DriverManager.getConnection, jdk.internal.net.http.HttpClientImpl.create, okhttp3.OkHttpClient.<init>]
  states: [running, native, cpu-queue, file, socket]
  least_share: 0.25
  title: opens a new connection or client for each use
  advice: Keep the client, or take connections from a pool.

- kind: regex-recompiled
  frames: [java.util.regex.Pattern.<init>, java.util.regex.Pattern.compile]
  direct: true
  title: compiles a regular expression on each call
  advice: Compile the pattern once, into a static final Pattern, and use its matcher. String.matches, split and replaceAll compile it each time.

- kind: stack-traces
  frames: [java.lang.Thread.get*StackTrace*, java.lang.Throwable.get*StackTrace*, java.lang.Throwable.printStackTrace,
    java.lang.StackWalker.*, java.lang.StackTraceElement.of]
  title: walks the stack on each call
  advice: Pass the caller's name as an argument, or look it up once. If you need only the top frames, StackWalker with a limit reads no more than those.

- kind: exceptions
  frames: [java.lang.Throwable.<init>, java.lang.Throwable.fillInStackTrace]
  title: throws exceptions in its normal flow
  advice: Test for the common case first, or return null or an Optional for it. If the exception is your own, you can also make it without a stack trace (writableStackTrace false).

- kind: reflection
  frames: [java.lang.Class.get*Method*, java.lang.Class.get*Field*, java.lang.Class.get*Constructor*, java.lang.Class.forName*,
    java.lang.reflect.*.get*Annotation*, java.lang.reflect.*.setAccessible, java.beans.Introspector.*, java.beans.PropertyDescriptor.<init>,
    java.lang.invoke.MethodHandles$Lookup.find*]
  direct: true
  title: looks up classes or members by name on each call
  advice: Look each one up once, and keep the Method, Field or MethodHandle in a static field or a ClassValue.
- kind: reflection
  frames: [java.lang.reflect.Method.invoke, java.lang.reflect.Field.get*, java.lang.reflect.Field.set*, java.lang.reflect.Constructor.newInstance]
  direct: true
  users_only: true
  least_share: 0.25
  title: spends more on calling by reflection than the calls are worth
  advice: Call through an interface or a lambda, or a MethodHandle in a static final field.
- kind: reflection
  frames: [org.apache.commons.beanutils*Utils*.copyProperties, org.apache.commons.beanutils*Utils*.cloneBean,
    org.apache.commons.beanutils*Utils*.populate, org.springframework.beans.BeanUtils.copyProperties, cn.hutool.core.bean.BeanUtil.copy*,
    org.modelmapper.ModelMapper.map, "*.DozerBeanMapper.map"]
  users_only: true
  least_share: 0.25
  title: copies each object's properties by reflection
  advice: Call the getters and setters directly, or have a tool such as MapStruct generate that code.

- kind: string-format
  frames: [java.util.Formatter.*, java.text.MessageFormat.*, java.lang.String.format, java.lang.String.formatted]
  direct: true
  least_share: 0.2
  title: parses a format string on each call
  advice: Join the parts with + or a StringBuilder, and format only what is really shown.

- kind: copy-on-write
  frames: [java.util.concurrent.CopyOnWriteArray*.add*, java.util.concurrent.CopyOnWriteArray*.set,
    java.util.concurrent.CopyOnWriteArray*.remove*]
  states: [running, native, cpu-queue, lock]
  direct: true
  title: copies a whole list for each change
  advice: Gather the changes in an ArrayList and add them at once, or use a ConcurrentLinkedQueue or ConcurrentHashMap.newKeySet.

- kind: hash-collisions
  frames: [java.util.HashMap$TreeNode.*, java.util.concurrent.ConcurrentHashMap$Tree*]
  title: uses a map whose keys share a few hash codes
  advice: Give the key a hashCode that mixes all the fields that equals compares, such as k * (k * a + b) + c, with a factor k that is larger than the range of their values.

- kind: list-shifting
  frames: [java.util.ArrayList.fastRemove, java.util.ArrayList.remove(I*, java.util.ArrayList.add(I*, java.util.ArrayList.addAll(I*,
    java.util.ArrayList$Itr.remove, java.util.ArrayList$ListItr.add, java.util.List.remove(I*, java.util.List.add(I*,
    java.util.ArrayList.removeFirst, java.util.ArrayList.addFirst, java.util.Vector.remove(I*, java.util.Vector.removeElementAt,
    java.util.Vector.insertElementAt, java.util.Vector.add(I*, "*ArrayList.remove*(I)*", "*ArrayList.add(II*", "*.FastList.remove(I*",
    scala.collection.mutable.ArrayBuffer.remove, scala.collection.mutable.ArrayBuffer.insert, scala.collection.mutable.ArrayBuffer.prepend]
  direct: true
  # Most of the copying is seen only at the next safepoint, in other code.
  least_share: 0.05
  title: moves the rest of a list each time it adds or removes near the front
  advice: Use an ArrayDeque for a queue, removeIf to drop many elements, or add at the end and then sort or reverse once.

- kind: linear-search
  frames: [java.util.LinkedList.node, scala.collection.LinearSeq*.apply*, scala.collection.immutable.List.apply, scala.collection.immutable.List.length]
  direct: true
  title: walks a linked list from its end for each index
  advice: Use an ArrayList or another indexed sequence, or go through the list with an iterator.
- kind: linear-search
  frames: [java.util.*List*.indexOf*, java.util.*List*.lastIndexOf*, java.util.*List*.contains, java.util.*List.remove(L*,
    java.util.Vector.indexOf, java.util.ArrayDeque.contains, java.util.ArrayDeque.removeFirstOccurrence, java.util.PriorityQueue.indexOf,
    java.util.AbstractCollection.contains, java.util.*Map.containsValue, java.util.Collections.frequency,
    java.util.concurrent.*Queue.contains, java.util.concurrent.*Queue.remove(L*, java.util.concurrent.ConcurrentLinked*.size,
    scala.collection.immutable.List.contains, scala.collection.*Seq*.contains*, scala.collection.*Seq*.indexOf*,
    kotlin.collections.ArraysKt*.indexOf, org.codehaus.groovy.runtime.DefaultGroovyMethods.unique*,
    org.codehaus.groovy.runtime.DefaultGroovyMethods.isCase, org.apache.commons.lang3.ArrayUtils.indexOf]
  direct: true
  title: searches a collection from its start for each lookup
  advice: Keep what you look for in a HashSet or a HashMap. Give removeAll and retainAll a set.

- kind: boxing
  frames: [java.lang.Integer.valueOf(I*, java.lang.Long.valueOf(J*, java.lang.Double.valueOf(D*, java.lang.Float.valueOf(F*]
  direct: true
  least_share: 0.15
  title: wraps numbers in objects
  advice: Use long, int or double for the variable, and arrays or primitive streams (mapToLong, IntStream) in place of collections of numbers.
