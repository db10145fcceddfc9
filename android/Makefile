# `make apk` uses the Android SDK at ANDROID_HOME if there is one, and else what install-tools.sh installs.
# `make jar` builds the library alone, and needs only a JDK.

BUILD ?= build
# A key of this machine's own, outside the repository. An update must be signed with the same one.
KEYSTORE ?= $(HOME)/.android/tensorloc.keystore
export KEYSTORE_PASSWORD ?= android
MIN_SDK := 24

ifneq ($(wildcard $(ANDROID_HOME)/build-tools/*/d8),)
newest = $(shell ls -d $(1) | sort -V | tail -n 1)
TOOLS := $(call newest,$(ANDROID_HOME)/build-tools/*)/
PLATFORM := $(call newest,$(ANDROID_HOME)/platforms/*/android.jar)
RESOURCES := $(PLATFORM)
DEX = $(TOOLS)d8 --release --min-api $(MIN_SDK) --lib $(PLATFORM) --output $(@D) $<
else
ANDROID_JARS ?= /usr/local/share/tensorloc-android
PLATFORM := $(ANDROID_JARS)/android.jar
RESOURCES := /usr/share/android-framework-res/framework-res.apk
DEX = java $(QUICK) -cp $(ANDROID_JARS)/dx.jar com.android.dx.command.Main --dex \
	--min-sdk-version=$(MIN_SDK) --output=$@ $<
endif

# Tools that run for a second or two gain nothing from the optimising compiler.
QUICK := -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
JAVAC := javac $(QUICK:%=-J%) -encoding UTF-8 -Xlint:-options
LIBRARY := $(shell find library -name '*.java')
APP := $(shell find app -name '*.java')

.PHONY: apk jar clean
.DELETE_ON_ERROR:

apk: $(BUILD)/tensorloc.apk
jar: $(BUILD)/tensorloc.jar

clean:
	rm -rf $(BUILD)

$(BUILD)/tensorloc.jar: $(LIBRARY)
	rm -rf $(BUILD)/library && mkdir -p $(BUILD)/library
	@$(JAVAC) --release 8 -d $(BUILD)/library $^
	jar cf $@ -C $(BUILD)/library .

$(PLATFORM) $(filter-out $(PLATFORM),$(RESOURCES)):
	@echo "$@ is missing: run android/install-tools.sh as root, or set ANDROID_HOME" >&2; exit 1

$(BUILD)/resources.apk: app/AndroidManifest.xml $(shell find app/res -type f) | $(RESOURCES)
	mkdir -p $(BUILD)/generated
	$(TOOLS)aapt2 compile --dir app/res -o $(BUILD)/resources.zip
	$(TOOLS)aapt2 link -I $(RESOURCES) --manifest $< --java $(BUILD)/generated -o $@ $(BUILD)/resources.zip

# Compiling against the platform's classes alone keeps out what Android lacks.
$(BUILD)/classes.jar: $(LIBRARY) $(APP) $(BUILD)/resources.apk | $(PLATFORM)
	rm -rf $(BUILD)/classes && mkdir -p $(BUILD)/classes
	@$(JAVAC) -source 8 -target 8 -bootclasspath $(PLATFORM) -d $(BUILD)/classes \
		$(LIBRARY) $(APP) $(BUILD)/generated/org/tensorloc/app/R.java
	jar cf $@ -C $(BUILD)/classes .

$(BUILD)/classes.dex: $(BUILD)/classes.jar
	$(DEX)

$(KEYSTORE):
	mkdir -p $(@D)
	umask 077 && keytool -genkeypair -keystore $@ -storepass:env KEYSTORE_PASSWORD -alias tensorloc \
		-keyalg RSA -keysize 2048 -validity 10000 -dname CN=tensorloc

$(BUILD)/tensorloc.apk: $(BUILD)/resources.apk $(BUILD)/classes.dex $(KEYSTORE)
	cp $< $(BUILD)/unaligned.apk
	cd $(BUILD) && $(TOOLS)aapt add unaligned.apk classes.dex
	$(TOOLS)zipalign -f -p 4 $(BUILD)/unaligned.apk $(BUILD)/aligned.apk
	$(TOOLS)apksigner sign --ks $(KEYSTORE) --ks-pass env:KEYSTORE_PASSWORD --out $@ $(BUILD)/aligned.apk
